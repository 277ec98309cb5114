//! Results and scenes as text for a terminal.

use rockslide_scenes::{Report, catalog};

/// Milliseconds with three or more significant digits.
pub fn milliseconds(ms: f64) -> String {
    let decimals = if ms > 0.0 { (2.0 - ms.log10().floor()).clamp(0.0, 7.0) } else { 0.0 };
    format!("{ms:.0$}", decimals as usize)
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.1}", bytes as f64 / 1e6)
}

pub fn catalog() -> String {
    let mut lines = vec![format!("{:20} {:9} steps", "scene", "group")];
    lines.extend(
        catalog::entries()
            .map(|entry| format!("{:20} {:9} {:5}", entry.name(), entry.group.name(), entry.steps)),
    );
    lines.push(
        "\n--scene takes a scene or a group, with or without 2d/ or 3d/; 2d, 3d and all mean the suite."
            .into(),
    );
    lines.join("\n")
}

pub fn report(report: &Report) -> String {
    let Report { scene, bodies, steps, step_ms, quality, .. } = report;
    let mut text = format!("{scene}: {bodies} bodies, {steps} steps\n");
    let mut line = |label: &str, value: String| text += &format!("  {label:16} {value}\n");
    let share = |ms: f64| format!("{ms:8.3} ms {:3.0}%", 100.0 * ms / step_ms);

    let per_body = |total: f64| total / (*bodies).max(1) as f64;
    line("step", format!("{step_ms:8.3} ms, {:.1} ns per body", per_body(step_ms * 1e6)));
    for phase in &report.phases {
        line(&format!("  {}", phase.name), share(phase.ms));
    }
    if let Some(ms) = report.serial_ms {
        line("serial", share(ms));
    }
    if let Some(ms) = report.step_cpu_ms {
        line("on a core", format!("{ms:8.3} ms"));
    }
    line("slowest step", format!("{:8.3} ms", report.slowest_step_ms));
    line(
        "build",
        format!("{:8.3} ms, then {:.3} ms for the first step", report.build_ms, report.first_step_ms),
    );
    for operation in &report.operations {
        let count = operation.count.map_or(String::new(), |count| format!(" ({count})"));
        line(&operation.name, format!("{:>8} ms{count}", milliseconds(operation.ms)));
    }
    if let Some(bytes) = report.peak_bytes {
        line("peak memory", format!("{} MB, {:.0} bytes per body", megabytes(bytes), per_body(bytes as f64)));
    }
    let (height, gap) = (quality.mean_height, quality.joint_gap);
    line("quality", format!("{} lost, mean height {height:.3} m, joint gap {gap:.5} m", quality.lost));
    if let Some(end) = &report.internals {
        line(
            "at the end",
            format!("{} awake, {} pairs, {} contacts", end.awake_bodies, end.pairs, end.contacts),
        );
        line("lanes", end.lanes.to_string());
        line("threads", end.threads.to_string());
        line("hash", end.hash.clone());
    }
    text
}
