//! How the command's time and memory grow, from a job of a usual size to one ten times as large.

mod gltf;
mod jobs;

use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

/// A short run is repeated for this many seconds, and its least time is kept.
const PATIENCE: f64 = 1.5;

/// Prints a table of the jobs whose names hold `filter`, as the program `durer` does them.
///
/// # Errors
///
/// If a job fails, or GNU time is not installed.
pub fn run(durer: &Path, filter: &str) -> Result<()> {
    println!(
        "| Job | Usual size | Engine | Usual, s | Ten times, s | Usual, MiB | Ten times, MiB |"
    );
    println!("|---|--:|---|--:|--:|--:|--:|");
    for job in jobs::ALL.iter().filter(|it| it.name.contains(filter)) {
        let folders = [tempfile::tempdir()?, tempfile::tempdir()?];
        let usual = (job.prepare)(folders[0].path(), job.size)?;
        let large = (job.prepare)(folders[1].path(), 10 * job.size)?;
        for engine in job.engines {
            let option =
                if engine.is_empty() { String::new() } else { format!(" --engine {engine}") };
            let (seconds, memory) = measure(durer, folders[0].path(), &(usual.clone() + &option))?;
            let (more_seconds, more_memory) =
                measure(durer, folders[1].path(), &(large.clone() + &option))?;
            let (name, size) = (job.name, job.size);
            println!(
                "| {name} | {size} | {engine} | {seconds:.3} | {more_seconds:.3} | {memory} | {more_memory} |"
            );
        }
    }
    Ok(())
}

/// The seconds, and the peak memory in MiB.
fn measure(durer: &Path, folder: &Path, arguments: &str) -> Result<(f64, u64)> {
    let (first, mut least) = (Instant::now(), f64::INFINITY);
    loop {
        let (start, mut command) = (Instant::now(), Command::new("time"));
        command.args(["-f", "%M"]).arg(durer).args(arguments.split(' ')).current_dir(folder);
        let output = command.output().context("this needs GNU time")?;
        least = least.min(start.elapsed().as_secs_f64());
        let report = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "durer {arguments}: {report}");
        if first.elapsed().as_secs_f64() > PATIENCE {
            return Ok((least, report.trim().parse::<u64>().context(report.to_string())? / 1024));
        }
    }
}
