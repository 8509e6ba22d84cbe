//! `kheplab._native`: converts between Python's types and those of `kheplab::api`. Arrays cross as flat vectors.

use std::path::PathBuf;

use kheplab::{Error, Experiment, api};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

pyo3::import_exception!(gymnasium.error, ResetNeeded);

type Array<'py, T> = Bound<'py, PyArray1<T>>;

fn convert_error(error: &Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Input(_) => PyValueError::new_err(message),
        // From an error number, Python selects a subclass such as `FileNotFoundError`.
        Error::Io { source, .. } => {
            let without_number = message.rsplit_once(" (os error ").map_or(&*message, |(start, _)| start);
            PyOSError::new_err((source.raw_os_error(), without_number.to_owned()))
        }
        Error::Failed(_) => PyRuntimeError::new_err(message),
    }
}

trait IntoPyResult<T> {
    fn into_py_result(self) -> PyResult<T>;
}

impl<T> IntoPyResult<T> for kheplab::Result<T> {
    fn into_py_result(self) -> PyResult<T> {
        self.map_err(|error| convert_error(&error))
    }
}

#[pyclass(frozen, module = "kheplab._native")]
struct Simulator(api::Simulator);

#[pymethods]
impl Simulator {
    #[new]
    fn new(py: Python, settings_json: &str) -> PyResult<Self> {
        py.detach(|| api::Simulator::new(&Experiment::from_json(settings_json)?)).map(Self).into_py_result()
    }

    fn count_genes(&self) -> usize {
        self.0.count_genes()
    }

    fn count_descriptor_values(&self) -> usize {
        self.0.count_descriptor_values()
    }

    fn list_input_names(&self) -> Vec<String> {
        self.0.list_input_names()
    }

    fn list_input_bounds(&self) -> Vec<[f32; 2]> {
        self.0.list_input_bounds()
    }

    fn create_policy(&self, genome: PyReadonlyArray1<f32>) -> PyResult<Policy> {
        self.0.create_policy(genome.as_slice()?).map(Policy).into_py_result()
    }

    fn evaluate_genomes<'py>(
        &self,
        py: Python<'py>,
        genomes: PyReadonlyArray1<f32>,
        trial_count: Option<u32>,
        seed: Option<u64>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (genomes, mut signal_result) = (genomes.as_slice()?, Ok(()));
        let should_stop = || {
            signal_result = Python::attach(|py| py.check_signals());
            signal_result.is_err()
        };
        let scores = py.detach(|| self.0.evaluate_genomes(genomes, trial_count, seed, should_stop));
        signal_result?;
        let api::GenomeScores { fitnesses, descriptors, success_rates, step_counts } =
            scores.into_py_result()?;
        let [fitnesses, descriptors, success_rates] =
            [fitnesses, descriptors, success_rates].map(|values| values.into_pyarray(py));
        let step_counts = PyArray1::from_iter(py, step_counts.into_iter().map(u64::cast_signed));
        (fitnesses, descriptors, success_rates, step_counts).into_pyobject(py)
    }
}

#[pyclass(module = "kheplab._native")]
struct Policy(api::Policy);

#[pymethods]
impl Policy {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        api::Policy::from_json(json).map(Self).into_py_result()
    }

    #[staticmethod]
    fn open(path: PathBuf) -> PyResult<Self> {
        api::Policy::open(&path).map(Self).into_py_result()
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.0.to_json(),)
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(&path).into_py_result()
    }

    fn count_inputs(&self) -> usize {
        self.0.count_inputs()
    }

    fn get_genome<'py>(&self, py: Python<'py>) -> Array<'py, f32> {
        PyArray1::from_slice(py, self.0.get_genome())
    }

    fn compute_actions<'py>(
        &mut self,
        observations: PyReadonlyArray1<'py, f32>,
    ) -> PyResult<Array<'py, f32>> {
        Ok(self.0.compute_actions(observations.as_slice()?).into_py_result()?.into_pyarray(observations.py()))
    }

    fn reset(&mut self, mask: Option<Vec<bool>>) -> PyResult<()> {
        self.0.reset(mask.as_deref()).into_py_result()
    }
}

#[pyclass(module = "kheplab._native")]
struct VectorEnvironment(api::VectorEnvironment);

#[pymethods]
impl VectorEnvironment {
    #[new]
    fn new(simulator: &Simulator, environment_count: usize, records_paths: bool) -> PyResult<Self> {
        api::VectorEnvironment::new(&simulator.0, environment_count, records_paths).map(Self).into_py_result()
    }

    fn reset<'py>(&mut self, py: Python<'py>, seeds: Vec<Option<u64>>) -> PyResult<Array<'py, f32>> {
        Ok(py.detach(|| self.0.reset(&seeds)).into_py_result()?.into_pyarray(py))
    }

    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<f32>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        if self.0.needs_reset() {
            return Err(ResetNeeded::new_err("call reset() before step()"));
        }
        let actions = actions.as_slice()?;
        let api::Transitions { observations, rewards, terminated, truncated, succeeded, crashed } =
            py.detach(|| self.0.step(actions)).into_py_result()?;
        let [terminated, truncated, succeeded, crashed] =
            [terminated, truncated, succeeded, crashed].map(|flags| flags.into_pyarray(py));
        (observations.into_pyarray(py), rewards.into_pyarray(py), terminated, truncated, succeeded, crashed)
            .into_pyobject(py)
    }

    fn list_poses<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f64>> {
        Ok(self.0.list_poses().into_py_result()?.into_flattened().into_pyarray(py))
    }

    fn render_text(&self, index: usize) -> PyResult<String> {
        self.0.render_text(index).into_py_result()
    }

    fn render_frame<'py>(&self, py: Python<'py>, index: usize) -> PyResult<(usize, usize, Array<'py, u8>)> {
        let api::Frame { width, height, pixels } = self.0.render_frame(index).into_py_result()?;
        Ok((height, width, pixels.into_flattened().into_pyarray(py)))
    }
}

#[pyclass(frozen, module = "kheplab._native")]
struct SavedRun(api::SavedRun);

#[pymethods]
impl SavedRun {
    #[new]
    fn new(py: Python, directory: PathBuf) -> PyResult<Self> {
        py.detach(|| api::SavedRun::open(&directory)).map(Self).into_py_result()
    }

    fn get_settings_json(&self) -> String {
        self.0.experiment.to_json()
    }

    fn get_history<'py>(&self, py: Python<'py>) -> Vec<(&str, Array<'py, f64>)> {
        self.0.history.iter().map(|(name, values)| (&**name, PyArray1::from_slice(py, values))).collect()
    }

    fn get_test_json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0.test).map_err(|error| PyRuntimeError::new_err(error.to_string()))
    }

    fn get_champion(&self) -> PyResult<Option<Policy>> {
        self.0.champion.as_ref().map(|champion| champion.clone().map(Policy)).map_err(convert_error)
    }
}

#[pyfunction]
fn load_settings_json(py: Python, name: PathBuf, overrides: Vec<(String, String)>) -> PyResult<String> {
    py.detach(|| Experiment::open_with_json(&name, &overrides).map(|experiment| experiment.to_json()))
        .into_py_result()
}

#[pyfunction]
fn find_runs(directory: PathBuf) -> PyResult<Vec<PathBuf>> {
    api::find_runs(&directory).into_py_result()
}

#[pyfunction]
fn list_evolution_presets() -> Vec<&'static str> {
    api::list_evolution_presets()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        Policy, SavedRun, Simulator, VectorEnvironment, find_runs, list_evolution_presets, load_settings_json,
    };
}
