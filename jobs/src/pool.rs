//! Where helpers come from: the current rayon pool, a private one, or nowhere.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::board::Board;
use crate::team::Team;

/// The most workers in a team. Stages rarely have more blocks than this.
const MAX_WORKERS: usize = 256;

/// The operating system refused to start the threads of a private pool.
#[derive(Debug)]
pub struct PoolError(ThreadPoolBuildError);

impl fmt::Display for PoolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "could not start the worker threads: {}", self.0)
    }
}

impl std::error::Error for PoolError {}

/// A source of [`Team`]s. Clones share one pool, and any number of threads may run at once.
#[derive(Clone)]
pub struct Jobs(Arc<Pool>);

struct Pool {
    /// As asked for: 0 follows the current rayon pool.
    threads: usize,
    worker_limit: usize,
    private: Option<ThreadPool>,
    idle_boards: Mutex<Vec<Arc<Board>>>,
}

impl Jobs {
    /// Uses `threads` threads, the caller included.
    ///
    /// 0 borrows helpers from the rayon pool that is current at each run, 1 runs inline, and more makes
    /// a private pool. No more threads take part than the machine has cores, since a worker that loses
    /// its core holds up the stage. On the web everything runs inline.
    pub fn new(threads: usize) -> Result<Self, PoolError> {
        static CORES: OnceLock<usize> = OnceLock::new();
        let cores =
            CORES.get_or_init(|| std::thread::available_parallelism().map_or(MAX_WORKERS, usize::from));
        Self::with_worker_limit(threads, *cores)
    }

    /// Like [`Self::new`], but not limited to the machine's cores: for testing large teams anywhere.
    pub fn oversubscribed(threads: usize) -> Result<Self, PoolError> {
        Self::with_worker_limit(threads, MAX_WORKERS)
    }

    fn with_worker_limit(threads: usize, limit: usize) -> Result<Self, PoolError> {
        let threads = if cfg!(target_family = "wasm") { 1 } else { threads };
        let worker_limit = limit.min(MAX_WORKERS);
        let helpers = threads.min(worker_limit).saturating_sub(1);
        let builder = ThreadPoolBuilder::new().num_threads(helpers).thread_name(|i| format!("rockslide-{i}"));
        let private = (helpers > 0).then(|| builder.build()).transpose().map_err(PoolError)?;
        Ok(Self(Arc::new(Pool { threads, worker_limit, private, idle_boards: Mutex::default() })))
    }

    /// The number of threads asked for, or the size of the current rayon pool if that was 0.
    pub fn threads(&self) -> usize {
        match self.0.threads {
            0 => rayon::current_num_threads(),
            threads => threads,
        }
    }

    /// Calls `f` on this thread with a team that it leads as worker 0.
    ///
    /// Helpers join when their pool has time for them, and are never waited for. Unless `parallel` is
    /// set, none is invited.
    pub fn run<R>(&self, parallel: bool, f: impl FnOnce(&Team) -> R) -> R {
        let workers = if parallel { self.threads().min(self.0.worker_limit) } else { 1 };
        f(&Team::new((workers > 1).then(|| Crew::open(&self.0, workers))))
    }
}

impl fmt::Debug for Jobs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jobs").field("threads", &self.0.threads).finish()
    }
}

impl Pool {
    fn idle_boards(&self) -> MutexGuard<'_, Vec<Arc<Board>>> {
        self.idle_boards.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The sole right to lead a board, for one run. Dropping it dismisses the helpers.
pub(crate) struct Crew {
    pool: Arc<Pool>,
    board: Arc<Board>,
}

impl Crew {
    fn open(pool: &Arc<Pool>, workers: usize) -> Self {
        let idle = pool.idle_boards().pop().filter(|board| board.workers() == workers && !board.is_spent());
        let crew =
            Self { pool: Arc::clone(pool), board: idle.unwrap_or_else(|| Arc::new(Board::new(workers))) };
        crew.board.set_open(true);
        crew.invite();
        crew
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Queues a detached task for each vacant seat.
    pub fn invite(&self) {
        self.board.invite(|seat| {
            let board = Arc::clone(&self.board);
            let help = move || board.help(seat);
            match &self.pool.private {
                Some(pool) => pool.spawn(help),
                None => rayon::spawn(help),
            }
        });
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.board.set_open(false);
        self.pool.idle_boards().push(Arc::clone(&self.board));
    }
}
