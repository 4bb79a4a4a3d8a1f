//! Timing, and the table of results.

use serde::{Deserialize, Serialize};
use std::time::Instant;

#[derive(Serialize, Deserialize)]
pub struct Row {
    group: String,
    workload: String,
    threads: usize,
    ours: f64,
    peer: f64,
    peer_name: String,
    unit: String,
    /// Above 1 when we are ahead.
    ratio: f64,
}

pub struct Report<'a> {
    group: String,
    only: &'a str,
    pub rows: Vec<Row>,
}

pub fn print_heading() {
    println!("SIMD level: {}", gmath::simd::Level::current().name());
    println!(
        "{:12}{:26}{:>7}{:>10}{:>10}  {:8}{:>6}  peer",
        "group", "workload", "threads", "ours", "peer", "unit", "ratio"
    );
}

impl<'a> Report<'a> {
    pub fn new(group: String, only: &'a str) -> Self {
        Self { group, only, rows: Vec::new() }
    }

    pub fn wants(&self, workload: &str) -> bool {
        workload.contains(self.only)
    }

    /// Less is better, unless the unit is a rate or decibels.
    pub fn add(&mut self, workload: &str, [ours, peer]: [f64; 2], unit: &str, peer_name: &str) {
        let (group, threads) = (self.group.clone(), rayon::current_num_threads());
        let ratio = if unit.ends_with("/s") || unit == "dB" { ours / peer } else { peer / ours };
        println!(
            "{group:12}{workload:26}{threads:7}{ours:10.2}{peer:10.2}  {unit:8}{ratio:6.2}  {peer_name}"
        );
        let [workload, peer_name, unit] = [workload, peer_name, unit].map(str::to_owned);
        self.rows.push(Row { group, workload, threads, ours, peer, peer_name, unit, ratio });
    }
}

pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let result = work();
    let elapsed = start.elapsed().as_secs_f64();
    drop(std::hint::black_box(result));
    elapsed
}

/// The least time of each side. They take turns, so that a slow spell of the machine hits both; a
/// turn lasts a tenth of a second or more, so that each runs with its own data in the cache.
pub fn race(mut ours: impl FnMut() -> f64, mut peer: impl FnMut() -> f64) -> [f64; 2] {
    let (mut best, start) = ([f64::INFINITY; 2], Instant::now());
    for round in 0.. {
        if round >= 4 && start.elapsed().as_secs() >= 3 {
            break;
        }
        for (best, side) in best.iter_mut().zip([&mut ours as &mut dyn FnMut() -> f64, &mut peer]) {
            let turn = Instant::now();
            while turn.elapsed().as_millis() < 100 {
                *best = best.min(side());
            }
        }
    }
    best
}
