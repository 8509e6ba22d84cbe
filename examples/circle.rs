//! A task of your own: circle the cylinder anticlockwise. Run it with `cargo run --release --example circle`.

use std::time::Instant;

use kheplab::{Ending, Experiment, Lanes, Step, Tally, Target, Task, Trainer};

struct Circle;

impl Task for Circle {
    const TARGET: Target = Target::Cylinder;

    /// Each value holds many robots, so `if_less` stands in for `if`.
    #[inline(always)]
    fn judge<L: Lanes>(&self, step: &Step<L>, tally: &mut Tally<L>) {
        let is_near = step.cylinder_gap.if_less(30.0, 1.0, 0.0);
        let is_on_the_left = step.readings[0].if_less(0.1, 0.0, is_near);
        let speed = (step.wheels[0] + step.wheels[1]) * 0.5;
        tally.score = tally.score + is_on_the_left * speed;
        tally.success = is_near;
    }

    fn fitness(&self, trial: &Ending) -> f64 {
        trial.score.max(0.0) / f64::from(trial.length)
    }
}

fn main() -> kheplab::Result<()> {
    let experiment = Experiment::open("cylinder", &["evolution.generations=500"])?;
    let (mut trainer, began) = (Trainer::new(&experiment, Circle)?, Instant::now());
    for row in trainer.by_ref().filter(|row| row.generation % 100 == 0) {
        let millions = row.steps as f64 / began.elapsed().as_secs_f64() / 1e6;
        println!(
            "generation {}: fresh fitness {:.2}, {millions:.0} million steps/s",
            row.generation, row.fresh
        );
    }
    println!("{:.0}% of fresh trials end beside the cylinder", 100.0 * trainer.test(1000).success);
    Ok(())
}
