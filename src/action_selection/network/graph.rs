//! A network's actions and propositions by index, and the links that follow from their lists.

use std::collections::{HashMap, HashSet};

use super::events::Event;
use super::file::{ActionsFile, Parameters};
use super::links::Sign;
use crate::action_selection::formulas::input::Scope;
use crate::action_selection::formulas::network_formulas::NetworkFormulas;
use crate::validation::{Context, Name, Result, ensure};

const MAX_ACTIONS: usize = 5000;
const MAX_PROPOSITIONS: usize = 10_000;
const MAX_EVENTS: usize = 5000;
const MAX_LIST_LENGTH: usize = 200;
const MAX_LINKS: usize = 2_000_000;

#[derive(Debug)]
pub struct Action {
    pub name: Name,
    pub needs: Vec<usize>,
    pub adds: Vec<usize>,
    pub deletes: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LinkKind {
    /// Excites an action that would make a false precondition of the source true.
    Predecessor,
    /// Excites an action that needs what the source would add.
    Successor,
    /// Inhibits an action that would delete a true precondition of the source.
    Conflicter,
}

impl LinkKind {
    pub fn get_sign(self) -> Sign {
        if self == Self::Conflicter { Sign::Inhibit } else { Sign::Excite }
    }
}

#[derive(Debug)]
pub struct Link {
    pub to: usize,
    pub kind: LinkKind,
    pub proposition: usize,
    /// One over the two counts that divide the flow.
    pub share: f64,
}

/// Where activation from outside the network goes.
#[derive(Debug)]
pub struct InputWeight {
    pub to: usize,
    /// A proposition, or a goal by its index among the goals.
    pub from: usize,
    /// One over the two counts that divide the flow.
    pub share: f64,
}

#[derive(Debug)]
pub struct Network {
    pub parameters: Parameters,
    pub actions: Vec<Action>,
    pub propositions: Vec<Name>,
    /// The propositions below this index are set by a sensor or a condition.
    pub sensed_count: usize,
    /// How many copies of each proposition are true initially.
    pub initial_counts: Vec<u32>,
    pub goals: Vec<usize>,
    /// For each goal, whether it reopens when it is false.
    pub is_permanent: Vec<bool>,
    pub events: Vec<Event>,
    pub formulas: NetworkFormulas,
    /// For each proposition, the actions that need, add and delete it: M(j), A(j) and U(j) are their lengths.
    needed_by: Vec<Vec<usize>>,
    pub added_by: Vec<Vec<usize>>,
    deleted_by: Vec<Vec<usize>>,
    /// Each action's links, in the order in which they are followed.
    pub links: Vec<Vec<Link>>,
    /// From true propositions, from open goals and from protected goals.
    pub state_inputs: Vec<InputWeight>,
    pub goal_inputs: Vec<InputWeight>,
    pub protected_inputs: Vec<InputWeight>,
}

#[derive(Default)]
struct NameTable {
    names: Vec<Name>,
    indices: HashMap<Name, usize>,
}

impl NameTable {
    fn intern(&mut self, name: &Name) -> usize {
        *self.indices.entry(name.clone()).or_insert_with(|| {
            self.names.push(name.clone());
            self.names.len() - 1
        })
    }

    fn intern_list<'a>(
        &mut self,
        key: &str,
        names: impl IntoIterator<Item = &'a Name>,
    ) -> Result<Vec<usize>> {
        let mut indices = Vec::new();
        for name in names {
            let index = self.intern(name);
            ensure!(!indices.contains(&index), "{key}: duplicate name `{name}`");
            indices.push(index);
        }
        Ok(indices)
    }
}

impl Network {
    pub fn new<S>(file: &ActionsFile<S>) -> Result<Self> {
        ensure!((1..=MAX_ACTIONS).contains(&file.actions.len()), "actions: list 1 to {MAX_ACTIONS} actions");
        ensure!((1..=MAX_PROPOSITIONS).contains(&file.goals.len()), "goals: list at least one goal");
        ensure!(file.propositions.len() <= MAX_PROPOSITIONS, "propositions: the limit is {MAX_PROPOSITIONS}");
        file.parameters.check()?;
        let mut name_table = NameTable::default();
        let sensed_count = name_table
            .intern_list("propositions", file.propositions.iter().map(|sensed| &sensed.name))?
            .len();
        let state: Vec<usize> = file.state.iter().map(|name| name_table.intern(name)).collect();
        let (mut actions, mut names) = (Vec::new(), HashSet::new());
        for action in &file.actions {
            let name = action.name.clone();
            ensure!(names.insert(&action.name), "actions: duplicate name `{name}`");
            let mut intern_names = |key: &str, names: &[Name]| {
                ensure!(
                    names.len() <= MAX_LIST_LENGTH,
                    "action `{name}`: {key}: the limit is {MAX_LIST_LENGTH} names"
                );
                name_table.intern_list(&format!("action `{name}`: {key}"), names)
            };
            let (needs, adds) = (intern_names("needs", &action.needs)?, intern_names("adds", &action.adds)?);
            actions.push(Action { needs, adds, deletes: intern_names("deletes", &action.deletes)?, name });
        }
        let goals = name_table.intern_list("goals", file.goals.iter().map(|goal| &goal.name))?;
        let count = name_table.names.len();
        ensure!(
            count <= MAX_PROPOSITIONS,
            "{count} propositions are too many; the limit is {MAX_PROPOSITIONS}"
        );

        check_world_keys(file)?;
        let create_event = |(index, event)| {
            Event::new(event, &name_table.names, sensed_count).context(format_args!("events[{index}]"))
        };
        let events = file.events.iter().enumerate().map(create_event).collect::<Result<_>>()?;
        let mut scope = Scope::default();
        if file.has_robot() {
            scope.add_robot_names()
        } else {
            scope.add_symbolic_names(&name_table.names)
        }
        scope.add_action_names(&actions);
        let formulas = NetworkFormulas::new(file, scope)?;

        let mut initial_counts = vec![0; count];
        state.into_iter().for_each(|j| initial_counts[j] += 1);
        let index_actions = |list: fn(&Action) -> &Vec<usize>| {
            let mut indices = vec![Vec::new(); count];
            actions
                .iter()
                .enumerate()
                .for_each(|(x, action)| list(action).iter().for_each(|&j| indices[j].push(x)));
            indices
        };
        let mut network = Self {
            parameters: file.parameters,
            needed_by: index_actions(|action| &action.needs),
            added_by: index_actions(|action| &action.adds),
            deleted_by: index_actions(|action| &action.deletes),
            actions,
            propositions: name_table.names,
            sensed_count,
            initial_counts,
            events,
            formulas,
            is_permanent: file.goals.iter().map(|goal| goal.permanent).collect(),
            goals,
            links: Vec::new(),
            state_inputs: Vec::new(),
            goal_inputs: Vec::new(),
            protected_inputs: Vec::new(),
        };
        let count_links = |j: usize| {
            network.needed_by[j].len() * (2 * network.added_by[j].len() + network.deleted_by[j].len())
        };
        let links: usize = (0..count).map(count_links).sum();
        ensure!(links <= MAX_LINKS, "the lists imply {links} links; the limit is {MAX_LINKS}");
        network.links = (0..network.actions.len()).map(|x| network.build_links_from(x)).collect();
        network.build_input_weights();
        Ok(network)
    }

    fn build_input_weights(&mut self) {
        let create_weight = |to, from, competitors: &[usize], list: &[usize]| InputWeight {
            to,
            from,
            share: compute_share(competitors.len(), list),
        };
        for (to, Action { needs, .. }) in self.actions.iter().enumerate() {
            self.state_inputs.extend(needs.iter().map(|&j| create_weight(to, j, &self.needed_by[j], needs)));
        }
        for (goal, &j) in self.goals.iter().enumerate() {
            let (adders, deleters) = (&self.added_by[j], &self.deleted_by[j]);
            self.goal_inputs
                .extend(adders.iter().map(|&to| create_weight(to, goal, adders, &self.actions[to].adds)));
            self.protected_inputs.extend(
                deleters.iter().map(|&to| create_weight(to, goal, deleters, &self.actions[to].deletes)),
            );
        }
    }

    fn build_links_from(&self, x: usize) -> Vec<Link> {
        let mut links = Vec::new();
        let mut add_link = |to, kind, proposition, competitor_count: usize, list: &[usize]| {
            links.push(Link { to, kind, proposition, share: compute_share(competitor_count, list) });
        };
        for &j in &self.actions[x].needs {
            for &y in &self.added_by[j] {
                add_link(y, LinkKind::Predecessor, j, self.added_by[j].len(), &self.actions[y].adds);
            }
            let others = self.deleted_by[j].iter().filter(|&&y| y != x);
            let competitor_count = others.clone().count();
            others.for_each(|&y| {
                add_link(y, LinkKind::Conflicter, j, competitor_count, &self.actions[y].deletes)
            });
        }
        for &j in &self.actions[x].adds {
            for &y in &self.needed_by[j] {
                add_link(y, LinkKind::Successor, j, self.needed_by[j].len(), &self.actions[y].needs);
            }
        }
        links.sort_by_key(|link| (link.to, link.kind));
        links
    }

    pub fn has_goal_weights(&self) -> bool {
        !self.formulas.weights.is_empty()
            || self.formulas.constant_weights.iter().any(|&weight| weight != 1.0)
    }

    pub fn list_goal_names(&self) -> impl Iterator<Item = &str> {
        self.goals.iter().map(|&goal| &*self.propositions[goal])
    }

    pub fn list_action_names(&self) -> impl Iterator<Item = &str> {
        self.actions.iter().map(|action| &*action.name)
    }
}

/// Refuses keys that apply only with a robot, or only without one.
fn check_world_keys<S>(file: &ActionsFile<S>) -> Result<()> {
    ensure!(file.events.len() <= MAX_EVENTS, "events: the limit is {MAX_EVENTS}");
    if file.has_robot() {
        ensure!(file.state.is_empty(), "state: a robot's state comes from its `propositions`");
        ensure!(file.events.is_empty(), "events: a robot's world is changed by its experiment's `changes`");
        ensure!(file.seed.is_none(), "seed: a robot uses its experiment's `seed`");
        ensure!(
            file.goals.iter().all(|goal| !goal.permanent),
            "goals: a robot's goals are always open, so `permanent` has no effect; remove it"
        );
        return Ok(());
    }
    for proposition in &file.propositions {
        let name = &proposition.name;
        ensure!(
            proposition.condition.is_some() && !proposition.has_reading_keys() && !proposition.hidden,
            "proposition `{name}`: without a robot it has a `name` and a `condition`, and no other key"
        );
        ensure!(!file.state.contains(name), "state: `{name}` is set by its `condition`; remove it");
    }
    Ok(())
}

/// A flow is divided among the actions that it could go to, and by the length of the receiver's list.
fn compute_share(competitor_count: usize, list: &[usize]) -> f64 {
    1.0 / (competitor_count * list.len()) as f64
}

impl Parameters {
    pub fn check(&self) -> Result<()> {
        // Flows are divided by gamma, and a threshold or mean of zero leaves nothing to select by.
        for (name, value) in [("pi", self.pi), ("theta", self.theta), ("gamma", self.gamma)] {
            ensure!(value.get() >= 1e-6, "parameters.{name}: it must be above 0");
        }
        Ok(())
    }
}
