//! Every figure of `docs/benchmarks.md`, measured through the real binary: `cargo bench [-- SECTION...]`.

mod commands;
mod features;
mod lab;
mod measure;
#[path = "../../tests/program/pty.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod pty;
#[path = "../../tests/program/sandbox.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod sandbox;
mod scaling;
mod simulator;

const SECTIONS: [(&str, fn()); 5] = [
    ("simulator", simulator::run),
    ("commands", commands::run),
    ("lab", lab::run),
    ("scaling", scaling::run),
    ("features", features::run),
];

fn main() {
    let expected: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, section) in SECTIONS {
        if expected.is_empty() || expected.iter().any(|word| word == name) {
            println!("\n## {name}\n");
            section();
        }
    }
}
