//! A controller's weights as matrices, for its diagram and its C source.

use crate::evolution::ControllerFile;

/// One row for each unit.
pub type Matrix = Vec<Vec<f32>>;

/// For each hidden layer, the weights from the layer before it. A radial unit's row is its centre.
pub fn list_hidden_matrices(file: &ControllerFile) -> Vec<Matrix> {
    let layers = file.list_layers();
    layers
        .map(|units| units.iter().map(|unit| [&unit.from_inputs[..], &unit.centre].concat()).collect())
        .collect()
}

/// The weights from the last layer to the left and to the right output.
pub fn build_output_matrix(file: &ControllerFile) -> Matrix {
    let list_pairs = || {
        file.hidden
            .iter()
            .map(|unit| &unit.to_wheels[..])
            .chain(file.inputs_to_wheels.iter().map(|pair| &pair[..]))
    };
    (0..2).map(|side| list_pairs().map(|pair| pair[side]).collect()).collect()
}
