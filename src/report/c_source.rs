//! A controller as one C99 file, for a real robot.

use super::weights::{Matrix, build_output_matrix, list_hidden_matrices};
use crate::evolution::{
    Activation, Controller, ControllerFile, Evaluator, InputLabel, MAX_WEIGHT, NetworkKind, OutputActivation,
};
use crate::sim::STEP_SECONDS;
use crate::validation::{Context, Result};

/// Only characters that can neither end a comment nor join two lines are kept.
fn sanitize_comment(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    words
        .replace(|c: char| !(' '..='~').contains(&c) || "\\?".contains(c), "_")
        .replace("*/", "* /")
        .replace("/*", "/ *")
}

fn format_values(values: impl IntoIterator<Item = f32>) -> String {
    format!("{{{}}}", values.into_iter().map(|value| format!("{value:?}f")).collect::<Vec<_>>().join(", "))
}

fn declare_vector(name: &str, values: Vec<f32>) -> String {
    format!("static const float {name}[{}] = {};\n", values.len(), format_values(values.clone()))
}

fn declare_matrix(name: &str, rows: Matrix) -> String {
    let lines: String =
        rows.iter().map(|row| format!("    {},\n", format_values(row.iter().copied()))).collect();
    format!("static const float {name}[{}][{}] = {{\n{lines}}};\n", rows.len(), rows[0].len())
}

fn write_header(controller: &Controller, evaluator: &Evaluator) -> String {
    let robot = &evaluator.worlds[0].robot;
    let describe_input = |(index, label): (usize, &InputLabel)| {
        format!(
            " *   inputs[{index}]  {}: {}\n",
            sanitize_comment(&label.name),
            label.description.unwrap_or("as the experiment file defines it")
        )
    };
    let inputs: String = evaluator.task.input_labels.iter().enumerate().map(describe_input).collect();
    format!(
        "/* A controller ({}) exported by kheplab. Link it with the math library.
 *
 * Call controller_reset once, and then controller_step every {} ms with:
{inputs} *
 * It sets wheel_speeds[0] (left) and wheel_speeds[1] (right), each from -1 to 1.
 * 1 is {} mm/s forwards. The wheels were {} mm apart in training.
 */

#include <math.h>

void controller_reset(void);
void controller_step(const float *inputs, float *wheel_speeds);

",
        controller.topology.get_label(),
        1000.0 * STEP_SECONDS,
        robot.top_speed,
        robot.wheel_base
    )
}

pub fn write_controller(controller: &Controller, evaluator: &Evaluator) -> Result<String> {
    let (file, topology) = (ControllerFile::from(controller), &controller.topology);
    let (mut declarations, mut reset, mut step) = (String::new(), String::new(), String::new());
    let (mut source, mut source_count, gain) =
        ("inputs".to_owned(), file.inputs, format!("{:?}f", topology.steepness));
    for (layer, (units, weights)) in (1..).zip(file.list_layers().zip(list_hidden_matrices(&file))) {
        let (count, is_radial) = (units.len(), file.kind == NetworkKind::Rbf);
        let for_each_unit = format!("    for (int i = 0; i < {count}; i++)");
        declarations += &format!("static float units{layer}[{count}];\n");
        reset += &format!("{for_each_unit} units{layer}[i] = 0;\n");
        declarations += &declare_matrix(&format!("weights{layer}"), weights);
        declarations += &declare_vector(
            &format!("{}{layer}", if is_radial { "widths" } else { "biases" }),
            units.iter().filter_map(|unit| unit.bias.or(unit.width)).collect(),
        );
        let mut body = match is_radial {
            true => format!(
                "        float sum = 0;\n        for (int j = 0; j < {source_count}; j++) sum += ({source}[j] - weights1[i][j]) * ({source}[j] - weights1[i][j]);\n"
            ),
            false => format!(
                "        float sum = biases{layer}[i];\n        for (int j = 0; j < {source_count}; j++) sum += weights{layer}[i][j] * {source}[j];\n"
            ),
        };
        if topology.is_recurrent() {
            declarations += &declare_matrix(
                &format!("context_weights{layer}"),
                units.iter().map(|unit| unit.from_context.clone()).collect(),
            );
            step += &format!(
                "    float context{layer}[{count}];\n{for_each_unit} context{layer}[i] = units{layer}[i];\n"
            );
            body += &format!(
                "        for (int j = 0; j < {count}; j++) sum += context_weights{layer}[i][j] * context{layer}[j];\n"
            );
        }
        if !is_radial {
            body += &format!("        sum *= {gain};\n");
        }
        if file.kind == NetworkKind::Ctrnn {
            declarations += &format!("static float potentials{layer}[{count}];\n");
            declarations += &declare_vector(
                &format!("rates{layer}"),
                units.iter().filter_map(|unit| Some((STEP_SECONDS / unit.time_constant?) as f32)).collect(),
            );
            reset += &format!("{for_each_unit} potentials{layer}[i] = 0;\n");
            body += &format!(
                "        potentials{layer}[i] += (sum - potentials{layer}[i]) * rates{layer}[i];\n        sum = potentials{layer}[i];\n"
            );
        }
        let value = match topology.activation {
            _ if is_radial => "expf(-sum / (widths1[i] * widths1[i]))".into(),
            Activation::Logistic => "1 / (1 + expf(-sum))".into(),
            Activation::Tanh => "tanhf(sum)".into(),
            Activation::Relu => format!("fminf(fmaxf(sum, 0), {MAX_WEIGHT:?}f)"),
        };
        step += &format!("{for_each_unit} {{\n{body}        units{layer}[i] = {value};\n    }}\n");
        (source, source_count) = (format!("units{layer}"), count);
    }
    declarations += &declare_matrix("output_weights", build_output_matrix(&file));
    declarations += &declare_vector("output_biases", [&file.wheel_bias[..], &[0.0; 2]].concat()[..2].into());
    let output = match (file.kind, topology.output_activation) {
        (NetworkKind::Rbf, _) => "fminf(fmaxf(sum, -1), 1)".into(),
        (_, OutputActivation::Logistic) => format!("tanhf({gain} * sum / 2)"),
        (_, OutputActivation::Tanh) => format!("tanhf({gain} * sum)"),
    };
    step += &format!(
        "    float outputs[2];\n    for (int i = 0; i < 2; i++) {{\n        float sum = output_biases[i];\n        for (int j = 0; j < {source_count}; j++) sum += output_weights[i][j] * {source}[j];\n        outputs[i] = {output};\n    }}\n    (void)outputs;\n"
    );
    for side in 0..2 {
        let speed = match &evaluator.worlds[0].robot.wheel_speeds {
            Some(formulas) => format!(
                "fminf(fmaxf({}, -1), 1)",
                formulas[side].to_c_expression().context(format_args!("robot.wheel_speeds[{side}]"))?
            ),
            None => format!("outputs[{side}]"),
        };
        step += &format!("    wheel_speeds[{side}] = {speed};\n");
    }
    let header = write_header(controller, evaluator);
    Ok(format!(
        "{header}{declarations}\nvoid controller_reset(void) {{\n{reset}}}\n\nvoid controller_step(const float *inputs, float *wheel_speeds) {{\n{step}}}\n"
    ))
}
