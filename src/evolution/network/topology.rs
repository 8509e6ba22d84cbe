//! The `network` section of an experiment, and the layout of a genome.
//!
//! A genome lists each hidden unit in turn, layer by layer: its bias, its input weights, its context weights (in a
//! recurrent network), its time gene (in a CTRNN) and, in the last layer, its weights to the two outputs. The
//! outputs' biases follow. A radial unit, and an input of a network with no hidden layer, has only output weights.

use serde::{Deserialize, Serialize};

use super::radial_basis::RadialUnit;
use crate::formula::Formula;
use crate::validation::{Result, bounded, choice, ensure};

/// Keeps every sum in a network finite.
pub const MAX_WEIGHT: f32 = 1e6;
const MAX_LAYERS: usize = 16;

choice!(
    /// How the hidden units work.
    NetworkKind as "network kind" {
        /// Feed-forward units.
        Mlp = "mlp",
        /// Units that also read their layer's values from the previous step.
        Elman = "elman",
        /// Gaussian units around fixed centres.
        Rbf = "rbf",
        /// Recurrent leaky integrators with evolved time constants.
        Ctrnn = "ctrnn",
    }
);
choice!(
    /// The function of a hidden unit.
    Activation as "activation" { Logistic = "logistic", Tanh = "tanh", Relu = "relu" }
);
choice!(
    /// The function of an output, which runs from -1 to 1.
    OutputActivation as "output activation" { Logistic = "logistic", Tanh = "tanh" }
);
bounded!(
    /// A number of hidden units.
    UnitCount: usize = 0 => 500
);
bounded!(
    /// The factor of a unit's weighted sum.
    Steepness: f64 = 0.001 => 100.0
);
bounded!(
    /// A radial unit's width over the distance that it must cover.
    Overlap: f64 = 0.01 => 100.0
);

/// The width of each hidden layer. A file gives one number, 0 for no layer, or a list.
#[derive(Clone, Debug, PartialEq)]
pub struct HiddenLayers(pub Vec<usize>);

impl Serialize for HiddenLayers {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0[..] {
            [] => 0.serialize(serializer),
            [width] => width.serialize(serializer),
            _ => self.0.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for HiddenLayers {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let widths = match serde_json::Value::deserialize(deserializer)? {
            list @ serde_json::Value::Array(_) => Vec::<UnitCount>::deserialize(list),
            number => {
                UnitCount::deserialize(number).map(|width| Vec::from_iter((width.get() > 0).then_some(width)))
            }
        };
        Ok(Self(widths.map_err(serde::de::Error::custom)?.into_iter().map(UnitCount::get).collect()))
    }
}

impl std::fmt::Display for HiddenLayers {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let widths: Vec<String> = self.0.iter().map(usize::to_string).collect();
        out.write_str(&if widths.is_empty() { "0".into() } else { widths.join("x") })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkSettings {
    pub kind: NetworkKind,
    pub hidden: HiddenLayers,
    pub steepness: Steepness,
    pub overlap: Overlap,
    pub activation: Activation,
    pub output_activation: OutputActivation,
    /// Without it the network reads the task's proximity sensors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Vec<Formula>>,
}

/// Everything about a controller that evolution leaves unchanged.
#[derive(Clone, Debug, PartialEq)]
pub struct Topology {
    pub kind: NetworkKind,
    pub input_count: usize,
    pub hidden: HiddenLayers,
    pub steepness: f32,
    pub activation: Activation,
    pub output_activation: OutputActivation,
    /// One for each hidden unit of an RBF network, and otherwise empty.
    pub radial_units: Vec<RadialUnit>,
}

/// Where one hidden layer lies in a genome and in the network's memory.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    pub first_gene: usize,
    pub genes_per_unit: usize,
    pub first_unit: usize,
    pub width: usize,
    pub input_count: usize,
    pub context_count: usize,
}

impl Layer {
    /// The offset of a CTRNN unit's time gene among its genes.
    pub fn get_time_offset(&self) -> usize {
        1 + self.input_count + self.context_count
    }
}

impl Topology {
    /// An RBF network's `radial_units` are yet to be placed.
    pub fn new(settings: &NetworkSettings, input_count: usize) -> Result<Self> {
        let NetworkSettings { kind, activation, output_activation, .. } = *settings;
        let (hidden, steepness) = (settings.hidden.clone(), settings.steepness.get() as f32);
        let topology = Self {
            kind,
            input_count,
            hidden,
            steepness,
            activation,
            output_activation,
            radial_units: Vec::new(),
        };
        topology.validate()?;
        Ok(topology)
    }

    pub fn validate(&self) -> Result<()> {
        let (kind, widths) = (self.kind, &self.hidden.0);
        ensure!(
            widths.len() <= MAX_LAYERS,
            "hidden: it lists {} layers; the limit is {MAX_LAYERS}",
            widths.len()
        );
        ensure!(
            !widths.contains(&0),
            "hidden: a listed layer has 1 or more units; write `hidden: 0` for no layer"
        );
        ensure!(
            kind == NetworkKind::Mlp || !widths.is_empty(),
            "hidden: kind {kind} needs hidden units; only mlp can have 0"
        );
        ensure!(
            kind != NetworkKind::Rbf || widths.len() == 1,
            "hidden: kind rbf has one layer, and {} are listed",
            widths.len()
        );
        Ok(())
    }

    /// Such as `mlp-5`.
    pub fn get_label(&self) -> String {
        format!("{}-{}", self.kind, self.hidden)
    }

    pub fn is_recurrent(&self) -> bool {
        matches!(self.kind, NetworkKind::Elman | NetworkKind::Ctrnn)
    }

    #[inline(always)]
    pub fn list_layers(&self) -> impl Iterator<Item = Layer> {
        let first = Layer {
            first_gene: 0,
            genes_per_unit: 0,
            first_unit: 0,
            width: 0,
            input_count: 0,
            context_count: 0,
        };
        self.hidden.0.iter().enumerate().scan(first, |layer, (index, &width)| {
            let input_count = if index == 0 { self.input_count } else { layer.width };
            let context_count = if self.is_recurrent() { width } else { 0 };
            let own_genes = match self.kind {
                NetworkKind::Rbf => 0,
                kind => 1 + input_count + context_count + usize::from(kind == NetworkKind::Ctrnn),
            };
            *layer = Layer {
                first_gene: layer.first_gene + layer.width * layer.genes_per_unit,
                genes_per_unit: own_genes + if index + 1 == self.hidden.0.len() { 2 } else { 0 },
                first_unit: layer.first_unit + layer.width,
                width,
                input_count,
                context_count,
            };
            Some(*layer)
        })
    }

    pub fn count_genes(&self) -> usize {
        let unit_genes = self
            .list_layers()
            .last()
            .map_or(2 * self.input_count, |last| last.first_gene + last.width * last.genes_per_unit);
        unit_genes + if self.kind == NetworkKind::Rbf { 0 } else { 2 }
    }

    #[inline(always)]
    pub fn count_units(&self) -> usize {
        self.hidden.0.iter().sum()
    }

    /// The units' values, then their copies from the previous step, then a CTRNN's potentials.
    pub fn count_memory_cells(&self) -> usize {
        self.count_units()
            * (1 + usize::from(self.is_recurrent()) + usize::from(self.kind == NetworkKind::Ctrnn))
    }

    /// LeCun's limit for each gene: √(3 / inputs of its layer) for a weight, and 0 for a bias.
    pub fn list_lecun_limits(&self) -> Vec<f32> {
        let get_limit = |input_count: usize| (3.0 / input_count as f32).sqrt();
        let mut limits =
            vec![get_limit(self.hidden.0.last().copied().unwrap_or(self.input_count)); self.count_genes()];
        if self.kind != NetworkKind::Rbf {
            for layer in self.list_layers() {
                for unit in limits[layer.first_gene..].chunks_mut(layer.genes_per_unit).take(layer.width) {
                    unit[..layer.get_time_offset()].fill(get_limit(layer.input_count + layer.context_count));
                    unit[0] = 0.0;
                }
            }
            limits[self.count_genes() - 2..].fill(0.0);
        }
        limits
    }
}
