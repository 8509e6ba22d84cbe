//! A robot's network: what each proposition senses, what each action does, and so the layout of a classifier.

use std::sync::Arc;

use super::motion::{Motion, MotorControl, Skill, Until};
use super::observation::Predicate;
use crate::action_selection::classifiers::rule::Message;
use crate::action_selection::classifiers::settings::Reward;
use crate::action_selection::formulas::batch::{FormulaBatch, Usage};
use crate::action_selection::formulas::input::Input;
use crate::action_selection::network::file::{ActionFile, ActionsFile, Builtin, MotionFile};
use crate::action_selection::network::graph::Network;
use crate::action_selection::network::links::{Links, Sign};
use crate::action_selection::network::validation::check_for_typos;
use crate::simd::iterate_bits;
use crate::validation::{Name, Result, bail, ensure, unknown_name_error};

/// More than a full turn on the spot for the paper's robot.
const MAX_SPIN_STEPS: u32 = 40;

pub struct ActionSet {
    pub network: Arc<Network>,
    pub predicates: Vec<Predicate>,
    pub motions: Vec<Vec<Motion>>,
    /// For each action, what must hold for the teacher to call it correct. Never, if that is empty.
    pub correct_when: Vec<Message>,
    /// The propositions that a classifier's condition covers.
    pub layout: Message,
    pub first_links: Links,
}

impl ActionSet {
    /// `load_skill` supplies the controller for each of the file's skills.
    pub fn new<S>(file: &ActionsFile<S>, load_skill: impl Fn(&S) -> Result<Arc<dyn Skill>>) -> Result<Self> {
        ensure!(file.has_robot(), "it drives no robot: no proposition has `reads`, and no action has `does`");

        ensure!(
            file.actions.len() <= Links::MAX_ACTIONS,
            "actions: a robot has at most {}",
            Links::MAX_ACTIONS
        );
        ensure!(
            file.propositions.len() <= Message::BITS as usize,
            "propositions: a robot has at most {}",
            Message::BITS
        );
        let network = Network::new(file)?;
        let shown = file.propositions.iter().enumerate().filter(|(_, proposition)| !proposition.hidden);
        let mut action_set = Self {
            predicates: Vec::new(),
            motions: Vec::new(),
            correct_when: Vec::new(),
            layout: shown.fold(0, |layout, (j, _)| layout | 1 << j),
            first_links: create_first_links(file, &network)?,
            network: Arc::new(network),
        };
        ensure!(action_set.layout != 0, "propositions: the classifiers need at least one that is not hidden");
        for proposition in &file.propositions {
            let test = Predicate::new(proposition)
                .map_err(|error| error.with_context(format_args!("proposition `{}`", proposition.name)));
            action_set.predicates.push(test?);
        }
        for action in &file.actions {
            let added = action_set.add_action(action, file, &load_skill);
            added.map_err(|error| error.with_context(format_args!("action `{}`", action.name)))?;
        }
        let network = &action_set.network;
        if let Some(&goal) = network.goals.iter().find(|&&goal| network.added_by[goal].is_empty()) {
            bail!("unreachable goal `{}`: no action adds it", network.propositions[goal]);
        }
        check_for_typos(network)?;
        Ok(action_set)
    }

    fn add_action<S>(
        &mut self,
        action: &ActionFile,
        file: &ActionsFile<S>,
        load_skill: &impl Fn(&S) -> Result<Arc<dyn Skill>>,
    ) -> Result<()> {
        ensure!(!action.does.is_empty(), "say what it `does`, such as `[{{wheels: [1, 1], steps: 4}}]`");
        self.find_sensed_mask(&action.needs)?;
        let known = || {
            self.network.propositions[..self.network.sensed_count]
                .iter()
                .chain(file.goals.iter().map(|goal| &goal.name))
        };
        if let Some(unknown_name) =
            action.adds.iter().chain(&action.deletes).find(|name| !known().any(|k| k == *name))
        {
            return Err(unknown_name_error("proposition", unknown_name, known().map(|name| &**name)));
        }
        let mut motions = Vec::new();
        for MotionFile { wheels, builtin, skill, steps, growing, until, until_all } in &action.does {
            let (until, growing) = (
                Until { any: self.find_sensed_mask(until)?, all: self.find_sensed_mask(until_all)? },
                *growing,
            );
            let drive = match (wheels, builtin, skill) {
                (Some(wheels), None, None) => MotorControl::Wheels(wheels.map(|speed| speed.get() as f32)),
                (None, None, Some(name)) => {
                    let missing =
                        || unknown_name_error("skill", name, file.skills.keys().map(|name| &**name));
                    MotorControl::Skill(load_skill(file.skills.get(name).ok_or_else(missing)?)?)
                }
                (None, Some(Builtin::Avoid), None) => {
                    ensure!(steps.is_none(), "avoid chooses its own `steps`");
                    motions.push(Motion {
                        drive: MotorControl::SpinClear,
                        steps: MAX_SPIN_STEPS,
                        growing: false,
                        until,
                    });
                    motions.push(Motion { drive: MotorControl::Escape, steps: 0, growing: true, until });
                    continue;
                }
                _ => bail!("a motion has exactly one of `wheels`, `builtin` and `skill`"),
            };
            let Some(steps) = steps else { bail!("say for how many `steps` the motion lasts") };
            motions.push(Motion { drive, steps: steps.get(), growing, until });
        }
        self.correct_when.push(self.find_sensed_mask(&action.correct_when)?);
        self.motions.push(motions);
        Ok(())
    }

    fn find_sensed_mask(&self, names: &[Name]) -> Result<Message> {
        let sensed = &self.network.propositions[..self.network.sensed_count];
        names.iter().try_fold(0, |message, name| match sensed.iter().position(|known| known == name) {
            Some(j) => Ok(message | 1 << j),
            None => Err(unknown_name_error("proposition", name, sensed.iter().map(|known| &**known))),
        })
    }

    pub fn get_sensed_mask(&self) -> Message {
        Message::MAX >> (Message::BITS as usize - self.predicates.len())
    }

    pub fn reads_light(&self) -> bool {
        self.predicates.iter().any(Predicate::reads_light)
            || self.network.formulas.list_inputs().any(is_light)
    }

    pub fn reward_reads_light(&self, reward: &Reward) -> Result<bool> {
        Ok(self.compile_reward(reward)?.is_some_and(|formula| formula.list_inputs().any(is_light)))
    }

    pub fn compile_reward(&self, reward: &Reward) -> Result<Option<FormulaBatch>> {
        let Reward::Formula(formula) = reward else { return Ok(None) };
        let entry = (0, "classifiers.reward".into(), formula);
        FormulaBatch::compile(&self.network.formulas.scope, Usage::Reward, [entry]).map(Some)
    }

    pub fn has_teacher(&self) -> bool {
        self.correct_when.iter().any(|&when| when != 0)
    }

    /// The propositions of a rule's condition and the actions of its links, each in the order of their symbols.
    pub fn list_symbol_orders(&self) -> [Vec<&str>; 2] {
        [
            self.list_condition_bits().map(|(_, name)| &**name).collect(),
            self.network.list_action_names().collect(),
        ]
    }

    /// The index and name of each proposition in a condition, from left to right.
    pub fn list_condition_bits(&self) -> impl Iterator<Item = (usize, &Name)> {
        iterate_bits(self.layout).map(|j| (j, &self.network.propositions[j]))
    }
}

fn is_light(input: Input) -> bool {
    matches!(input, Input::LightIntensity(_))
}

/// The file's own, or else those that Maes would draw from the lists.
fn create_first_links<S>(file: &ActionsFile<S>, network: &Network) -> Result<Links> {
    let mut links = Links::empty(network.actions.len());
    let Some(given) = &file.first_links else {
        for (from, own) in network.links.iter().enumerate() {
            for link in own.iter().filter(|link| link.to != from) {
                links.set(from, link.to, link.kind.get_sign(), true);
            }
        }
        return Ok(links);
    };
    let number = |name: &Name| {
        let found = network.list_action_names().position(|known| known == &**name);
        found.ok_or_else(|| {
            unknown_name_error("action", name, network.list_action_names()).with_context("first_links")
        })
    };
    for (sign, pairs) in [(Sign::Excite, &given.excite), (Sign::Inhibit, &given.inhibit)] {
        for [from, to] in pairs {
            ensure!(from != to, "first_links: `{from}` cannot be linked to itself");
            links.set(number(from)?, number(to)?, sign, true);
        }
    }
    Ok(links)
}
