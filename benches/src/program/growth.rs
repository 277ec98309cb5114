//! Checking that costs follow the work.

use std::process::ExitCode;

use anyhow::Result;
use rockslide_growth::{Case, Growth};

use crate::summary::milliseconds;
use crate::table::row;
use crate::{options, print};

pub fn growth(options: &options::Growth) -> Result<ExitCode> {
    let (cases, mut failed) = (Case::select(&options.names)?, Vec::new());
    if options.list {
        return cases.iter().try_for_each(|(name, _)| print(name)).map(|()| ExitCode::SUCCESS);
    }
    print("| case | N | ms at N | ms at 10 N | time | memory | own bounds | verdict |")?;
    print("|---|--:|--:|--:|--:|--:|---|---|")?;
    for (name, case) in &cases {
        let growth = case.measure();
        let [small, large, time, memory, bounds] =
            growth.as_ref().map_or_else(|_| Default::default(), figures);
        let verdict = match &growth {
            Ok(growth) if growth.holds() => "holds".into(),
            Ok(_) => "FAILS".into(),
            Err(error) => format!("FAILS: {error:#}"),
        };
        failed.extend((!growth.is_ok_and(|growth| growth.holds())).then_some(name.as_str()));
        let (name, size) = (Some(name.clone()), Some(case.size.to_string()));
        print(&row([name, size, small, large, time, memory, bounds, Some(verdict)]))?;
    }
    print(&format!("{} of {} cases fail. {}", failed.len(), cases.len(), failed.join(" ")))?;
    Ok(if failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn figures(growth: &Growth) -> [Option<String>; 5] {
    let ([small, large, ratio], bounds) = (growth.time(), &growth.large.bounds);
    let bounds: Vec<_> = bounds
        .iter()
        .map(|bound| format!("{}: {:.1} < {:.1}", bound.name, bound.value, bound.limit))
        .collect();
    [
        Some(milliseconds(small)),
        Some(milliseconds(large)),
        Some(format!("x{ratio:.1}")),
        Some(format!("x{:.1}", growth.memory())),
        (!bounds.is_empty()).then(|| bounds.join("; ")),
    ]
}
