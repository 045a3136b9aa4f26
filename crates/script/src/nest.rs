//! A schedule as people see it: loops around statements. Steps edit this form, in which the
//! instances that a branch takes follow from its leaves.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_lean::LeanCollect;
use scoplab_polyhedral::dependences::Live;
use scoplab_polyhedral::model::{AccessId, Model, StatementId};
use scoplab_polyhedral::tree::{Band, Branch, Filter, Member, Pack, ScheduleTree};
use scoplab_presburger::{Result, Set};

/// The position in each body on the way to a node.
pub(crate) type Path = Vec<usize>;

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Loop(Member, Vec<Node>),
    Pack(Vec<AccessId>, Vec<Node>),
    /// Some instances of a statement, or all.
    Run(StatementId, Option<Set>),
}

#[derive(Clone, Debug)]
pub(crate) struct Nest {
    pub body: Vec<Node>,
}

impl Node {
    pub fn body(&self) -> &[Node] {
        match self {
            Node::Loop(_, body) | Node::Pack(_, body) => body,
            Node::Run(..) => &[],
        }
    }

    pub fn member(&self) -> Option<&Member> {
        if let Node::Loop(member, _) = self { Some(member) } else { None }
    }

    /// The same loop or copy around another body.
    pub fn around(&self, body: Vec<Node>) -> Node {
        let inside = statements(&body);
        match self {
            Node::Loop(member, _) => {
                Node::Loop(member.restricted_to(&|id| inside.contains(&id)), body)
            }
            Node::Pack(reads, _) => {
                let reads = reads.iter().filter(|read| inside.contains(&read.statement));
                Node::Pack(reads.copied().collect(), body)
            }
            Node::Run(..) => self.clone(),
        }
    }

    pub fn statements(&self) -> BTreeSet<StatementId> {
        statements(std::slice::from_ref(self))
    }

    pub fn has_loop(&self) -> bool {
        self.member().is_some() || self.body().iter().any(Node::has_loop)
    }
}

/// The leaves, in order.
pub(crate) fn runs(body: &[Node]) -> Vec<(StatementId, Option<&Set>)> {
    let mut found = Vec::new();
    for node in body {
        match node {
            Node::Run(statement, subset) => found.push((*statement, subset.as_ref())),
            _ => found.extend(runs(node.body())),
        }
    }
    found
}

pub(crate) fn statements(body: &[Node]) -> BTreeSet<StatementId> {
    runs(body).into_iter().map(|(statement, _)| statement).lean_collect()
}

/// The instances that run in a body.
pub(crate) fn filter(body: &[Node]) -> Result<Filter> {
    let mut filter = Filter::new();
    for (statement, subset) in runs(body) {
        let union = match (filter.remove(&statement).flatten(), subset) {
            (Some(earlier), Some(subset)) => Some(earlier.union(subset)?.coalesce()?),
            (_, subset) => subset.cloned(),
        };
        filter.insert(statement, union);
    }
    Ok(filter)
}

impl Nest {
    pub fn from_tree(model: &Model, tree: &ScheduleTree) -> Result<Nest> {
        let everything = model.statement_ids().map(|id| (id, None)).lean_collect();
        Ok(Nest { body: nodes_of(tree, &everything)? })
    }

    /// A band for each loop, with no claim about dependences but how loops are run.
    pub fn to_tree(&self) -> Result<ScheduleTree> {
        tree_of(&self.body)
    }

    /// The body of the node at the path; for the empty path, that of the SCoP.
    pub fn body_of(&self, path: &[usize]) -> &[Node] {
        path.iter().fold(&self.body, |body, &position| body[position].body())
    }

    pub fn body_mut(&mut self, path: &[usize]) -> &mut Vec<Node> {
        path.iter().fold(&mut self.body, |body, &position| match &mut body[position] {
            Node::Loop(_, inner) | Node::Pack(_, inner) => inner,
            Node::Run(..) => unreachable!("a path ends at a leaf at the latest"),
        })
    }

    pub fn node(&self, path: &[usize]) -> &Node {
        let (parent, position) = parent(path);
        &self.body_of(parent)[position]
    }

    /// Puts some nodes in the place of one.
    pub fn replace(&mut self, path: &[usize], nodes: Vec<Node>) {
        let (parent, position) = parent(path);
        self.body_mut(parent).splice(position..=position, nodes);
    }

    /// The path must lead to a loop, as those of [`Nest::loops`] do.
    pub fn member(&self, path: &[usize]) -> &Member {
        self.node(path).member().expect("the path of a loop")
    }

    pub fn member_mut(&mut self, path: &[usize]) -> &mut Member {
        let (parent, position) = parent(path);
        match &mut self.body_mut(parent)[position] {
            Node::Loop(member, _) => member,
            _ => unreachable!("the path of a loop"),
        }
    }

    /// All loops, each before those inside it.
    pub fn loops(&self) -> Vec<Path> {
        let mut found = Vec::new();
        let mut waiting: Vec<Path> = (0..self.body.len()).rev().map(|at| vec![at]).collect();
        while let Some(path) = waiting.pop() {
            let node = self.node(&path);
            waiting.extend((0..node.body().len()).rev().map(|at| child(&path, at)));
            if node.member().is_some() {
                found.push(path);
            }
        }
        found
    }

    /// The loops around a node, outermost first.
    pub fn loops_around(&self, path: &[usize]) -> Vec<Path> {
        let prefixes = (1..path.len()).map(|length| path[..length].to_vec());
        prefixes.filter(|prefix| self.node(prefix).member().is_some()).collect()
    }

    /// The loop, and those that are each the whole body of the one before.
    pub fn perfect_chain(&self, path: &[usize]) -> Vec<Path> {
        let mut chain = vec![path.to_vec()];
        while let [Node::Loop(..)] = self.body_of(&chain[chain.len() - 1]) {
            chain.push(child(&chain[chain.len() - 1], 0));
        }
        chain
    }

    /// Those of the dependences that the loops around a node leave between its instances.
    pub fn live_at(&self, all: &Live, path: &[usize]) -> Result<Live> {
        let inside = all.in_branch(&filter(std::slice::from_ref(self.node(path)))?)?;
        self.inside_loops_around(inside, path)
    }

    pub fn inside_loops_around(&self, live: Live, path: &[usize]) -> Result<Live> {
        self.loops_around(path).iter().try_fold(live, |live, outer| live.inside(self.member(outer)))
    }
}

pub(crate) fn parent(path: &[usize]) -> (&[usize], usize) {
    (&path[..path.len() - 1], path[path.len() - 1])
}

pub(crate) fn child(path: &[usize], position: usize) -> Path {
    [path, &[position]].concat()
}

pub(crate) fn nodes_of(tree: &ScheduleTree, reaching: &Filter) -> Result<Vec<Node>> {
    if reaching.is_empty() {
        return Ok(Vec::new());
    }
    Ok(match tree {
        ScheduleTree::Leaf => {
            reaching.iter().map(|(&id, subset)| Node::Run(id, subset.clone())).collect()
        }
        ScheduleTree::Pack(pack) => {
            vec![
                Node::Pack(pack.reads.clone(), Vec::new()).around(nodes_of(&pack.child, reaching)?),
            ]
        }
        ScheduleTree::Band(band) => {
            let wrap = |body, member: &Member| {
                let schedule = reaching.keys().map(|&id| (id, member.of(id))).lean_collect();
                vec![Node::Loop(Member { schedule, ..member.clone() }, body)]
            };
            band.members.iter().rfold(nodes_of(&band.child, reaching)?, wrap)
        }
        ScheduleTree::Sequence(branches) => {
            let mut nodes = Vec::new();
            for branch in branches {
                let mut taking = Filter::new();
                for (&id, subset) in &branch.filter {
                    match (reaching.get(&id), subset) {
                        (None, _) => None,
                        (Some(Some(outer)), Some(subset)) => {
                            taking.insert(id, Some(outer.intersect(subset)?))
                        }
                        (Some(outer), _) => taking.insert(id, subset.clone().or(outer.clone())),
                    };
                }
                nodes.extend(nodes_of(&branch.child, &taking)?);
            }
            nodes
        }
    })
}

fn tree_of(body: &[Node]) -> Result<ScheduleTree> {
    let mut takers: BTreeMap<StatementId, usize> = BTreeMap::new();
    for statement in body.iter().flat_map(Node::statements) {
        *takers.entry(statement).or_default() += 1;
    }
    let branch = |node: &Node| {
        let mut filter = filter(std::slice::from_ref(node))?;
        filter.iter_mut().filter(|(id, _)| takers[id] == 1).for_each(|(_, subset)| *subset = None);
        let inner = tree_of(node.body())?;
        let child = match node {
            Node::Loop(member, _) => {
                let member = Member { coincident: false, ..member.clone() };
                ScheduleTree::band(vec![member], false, inner)
            }
            Node::Pack(reads, _) if !reads.is_empty() => {
                ScheduleTree::Pack(Pack { reads: reads.clone(), child: Box::new(inner) })
            }
            Node::Pack(..) | Node::Run(..) => inner,
        };
        Ok(Branch { filter, child })
    };
    Ok(ScheduleTree::sequence(body.iter().map(branch).collect::<Result<_>>()?))
}

/// The same order with true `coincident` marks, in permutable bands that are as long as they can
/// be from the outside in. Tile loops and point loops stay in separate bands.
pub(crate) fn annotated(tree: &ScheduleTree, live: &Live) -> Result<ScheduleTree> {
    match tree {
        ScheduleTree::Leaf => Ok(ScheduleTree::Leaf),
        ScheduleTree::Pack(pack) => {
            let child = Box::new(annotated(&pack.child, live)?);
            Ok(ScheduleTree::Pack(Pack { reads: pack.reads.clone(), child }))
        }
        ScheduleTree::Sequence(branches) => {
            let annotate = |Branch { filter, child }: &Branch| {
                let child = annotated(child, &live.in_branch(filter)?)?;
                Ok(Branch { filter: filter.clone(), child })
            };
            Ok(ScheduleTree::Sequence(branches.iter().map(annotate).collect::<Result<_>>()?))
        }
        ScheduleTree::Band(_) => {
            let mut chain = Vec::new();
            let mut below = tree;
            while let ScheduleTree::Band(Band { members, child, .. }) = below {
                chain.extend(members);
                below = child;
            }
            annotated_chain(&chain, below, live)
        }
    }
}

fn annotated_chain(chain: &[&Member], below: &ScheduleTree, live: &Live) -> Result<ScheduleTree> {
    let Some(first) = chain.first() else { return annotated(below, live) };
    let permutable = live.is_forward(first)?;
    let mut members = Vec::new();
    let mut inner = live.clone();
    for &member in chain {
        let is_alike = member.tile_size.is_some() == first.tile_size.is_some();
        if !(members.is_empty() || permutable && is_alike && live.is_forward(member)?) {
            break;
        }
        members.push(Member { coincident: inner.is_coincident(member)?, ..member.clone() });
        inner = inner.inside(member)?;
    }
    let child = annotated_chain(&chain[members.len()..], below, &inner)?;
    Ok(ScheduleTree::band(members, permutable, child))
}
