//! How a node hands heavy work to the executor, and results to the program that runs the graph.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::arrays::Packed;
use super::attributes::add;
use super::kind::Text;
use super::lower::Compiler;
use super::{Input, Inputs, Lowered, NodeContext, Value, attributes, elements, flow};
use crate::base::Resource;
use crate::base::hash::Digest;
use crate::base::types::{Context, Type};
use crate::io::{AssetError, AssetFile};
use crate::ir::{self, Branch, Domain, Elements, Int, Op, Var};
use crate::program::{
    Act, Action, Answer, AnyBuilder, Builder, Built, Fault, Field, Given, Gives, Kernel, Lane,
    Lanes, Made, Publication, Shared, Stage, Takes,
};

/// What nodes have asked for that the next barrier, or the end of the round, must see to.
#[derive(Default)]
pub(super) struct Pending {
    /// Per-step values to compute before the state changes.
    pub per_step: Vec<Var>,
    /// Each hinted call's kernel and arguments, its hidden attribute, and the call.
    hints: Vec<((usize, Vec<Var>), String, Var)>,
    hint_count: usize,
    pub records: Vec<(Publication, Vec<(String, Value)>)>,
    kernels: FxHashMap<u64, usize>,
    builders: FxHashMap<u64, usize>,
    /// Where the arrays lie that are read straight from memory.
    pub packed: FxHashMap<(Type, [Var; 4]), Packed>,
    /// How often each site has asked for a name.
    names: FxHashMap<usize, u64>,
    /// The name under which each site remembers something of each value.
    pub memories: FxHashMap<(usize, Vec<Var>), u64>,
}

/// A resource that exists while compiling, and any name under which a host supplies others.
struct Ready<T>(Resource, Option<String>, PhantomData<fn() -> T>);

impl<T> Hash for Ready<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0.serial(), &self.1).hash(state);
    }
}

impl<T: Any + Send + Sync> Builder for Ready<T> {
    type Takes = ();
    type Makes = T;

    fn build(&self, (): Given<()>) -> Built<Self> {
        Ok(Made(self.0.clone(), PhantomData))
    }

    fn supplied_as(&self) -> Option<&str> {
        self.1.as_deref()
    }
}

/// A function from `A` to `R` as a kernel or a builder. It captures nothing, so its type is its
/// identity.
struct Pure<A, R, F>(&'static str, F, PhantomData<fn(A) -> R>);

impl<A, R, F> Hash for Pure<A, R, F> {
    fn hash<H: Hasher>(&self, _: &mut H) {
        const { assert!(size_of::<F>() == 0, "pass what it captures as an argument") }
    }
}

impl<A: Takes, R: Gives, F> Kernel for Pure<A, R, F>
where
    F: Fn(Lane<A>) -> Answer<R> + Send + Sync + 'static,
{
    type Takes = A;
    type Gives = R;

    fn run(&self, lanes: Lanes<Self>) {
        lanes.each_live(&self.1);
    }

    fn name(&self) -> &'static str {
        self.0
    }
}

impl<A: Takes, R: Any + Send + Sync, F> Builder for Pure<A, R, F>
where
    F: Fn(Given<A>) -> Result<R, Fault> + Send + Sync + 'static,
{
    type Takes = A;
    type Makes = R;

    fn build(&self, given: Given<A>) -> Built<Self> {
        self.1(given).map(Made::from)
    }

    fn name(&self) -> &'static str {
        self.0
    }
}

fn identity<T: Hash + 'static>(intrinsic: &T) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((TypeId::of::<T>(), intrinsic))
}

pub(super) fn operands<T: Takes>(arguments: T) -> Vec<Var> {
    let mut vars = Vec::with_capacity(16);
    arguments.pass(&mut vars);
    vars
}

fn results<R: Gives>(call: Var) -> R {
    let mut indices = 0..;
    R::receive(&mut || add(Op::Result(indices.next().unwrap_or_default()), &[call]))
}

impl Compiler<'_> {
    pub fn kernel(&mut self, kernel: impl Kernel) -> usize {
        let kernels = &mut self.scheduler.kernels;
        *self.pending.kernels.entry(identity(&kernel)).or_insert_with(|| {
            kernels.push(Arc::new(kernel));
            kernels.len() - 1
        })
    }

    pub fn call<K: Kernel>(&mut self, kernel: K, arguments: K::Takes) -> K::Gives {
        let op = Op::Call { kernel: self.kernel(kernel), results: K::Gives::WORDS };
        results(add(op, &operands(arguments)))
    }

    /// Runs a builder that [passes](Builder::PASSES), and so needs no name.
    pub fn pass<B: Builder>(&mut self, builder: B, arguments: B::Takes) -> Shared<B::Makes> {
        const { assert!(B::PASSES) }
        let (identity, builders) = (identity(&builder), &mut self.scheduler.builders);
        let index = *self.pending.builders.entry(identity).or_insert_with(|| {
            builders.push((Arc::new(builder), identity, 0));
            builders.len() - 1
        });
        Shared(add(Op::Build(index), &operands(arguments)), PhantomData)
    }

    /// A name for something of a site's that stays the same when other nodes are edited.
    pub fn lasting_name(&mut self, site: usize) -> u64 {
        let uses = self.pending.names.entry(site).or_default();
        *uses += 1;
        let uses = *uses;
        self.lasting_digest(site, uses)
    }

    /// The same, where the caller tells the site's things apart.
    pub fn lasting_digest(&self, site: usize, which: u64) -> u64 {
        let mut digest = Digest::default();
        self.site(site).path.0.iter().for_each(|id| digest.bytes(id.as_bytes()));
        digest.word(which);
        digest.finish()
    }

    /// Keeps the hints that this pass's calls gave, where they ran.
    pub fn bind_hints(&mut self) {
        let domain = Some(self.domain());
        for (_, name, call) in std::mem::take(&mut self.pending.hints) {
            let (Op::Call { results, .. }, true) =
                ir::with(|ir| (ir[call].op, ir[call].domain == domain))
            else {
                continue;
            };
            let hint = ir::with(|ir| {
                let new = ir.add_guarded(Op::Result(results - 1), &[call], ir.needed(call));
                let old = *ir[call].operands.last().expect("the hint is an operand");
                ir.choose(ir.live_mask(call), new, old, Branch::ALWAYS)
            });
            self.scope_mut().bindings.insert(name, Int(hint).into());
        }
    }

    pub fn resolve_publications(&mut self) {
        for (mut publication, fields) in std::mem::take(&mut self.pending.records) {
            for (name, value) in fields {
                let field = match value.vars().first().and_then(|v| self.scheduler.resources.get(v))
                {
                    Some(&slot) => Field::Resource(slot),
                    None if value.ty.is_setting() => {
                        Field::Setting(self.settings[value.setting_index()].clone().into_owned())
                    }
                    None => Field::Data(value.ty, value.vars().iter().map(|v| v.index()).collect()),
                };
                publication.fields.push((name, field));
            }
            self.program.publications.push(publication);
        }
    }
}

impl NodeContext<'_, '_> {
    /// Runs a kernel on values and resources.
    pub fn call<K: Kernel>(&mut self, kernel: K, arguments: K::Takes) -> K::Gives {
        self.compiler.call(kernel, arguments)
    }

    /// Runs a function as a kernel, for one live lane after another.
    pub fn query<A: Takes, R: Gives>(
        &mut self,
        name: &'static str,
        arguments: A,
        answer: impl Fn(Lane<A>) -> Answer<R> + Send + Sync + 'static,
    ) -> R {
        self.call(Pure::<A, R, _>(name, answer, PhantomData), arguments)
    }

    /// Runs a kernel that is faster when it knows what it found for the particle last time. It
    /// takes that word, 0 at first, and gives the next. The word must never change the rest.
    pub fn call_with_hint<A: Takes, R: Gives>(
        &mut self,
        kernel: impl Kernel<Takes = (A, Var), Gives = (R, Var)>,
        arguments: A,
    ) -> R {
        let (compiler, arguments) = (&mut *self.compiler, &operands(arguments)[..]);
        let key = (compiler.kernel(kernel), arguments.to_vec());
        let op = Op::Call { kernel: key.0, results: R::WORDS + 1 };
        if let Some(&(.., call)) = compiler.pending.hints.iter().find(|(known, ..)| *known == key) {
            return results(call);
        }
        let per_particle =
            arguments.iter().map(|var| var.context()).max() == Some(Context::Particle);
        if !per_particle
            || !matches!(compiler.domain(), Domain { elements: Elements::Cloud(_), .. })
        {
            return results(add(op, &[arguments, &[Var::ZERO]].concat()));
        }
        let name = format!(".hint {}", compiler.pending.hint_count);
        compiler.pending.hint_count += 1;
        compiler.declare(&name, Type::Integer);
        let hint = compiler.loaded(&name).map_or(Var::ZERO, |hint| hint.vars()[0]);
        let call = add(op, &[arguments, &[hint]].concat());
        compiler.pending.hints.push((key, name, call));
        results(call)
    }

    /// A resource, built from per-step values, other resources, and the columns of
    /// [`super::elements::over`]. It is built again only when those change.
    pub fn build<B: Builder>(
        &mut self,
        builder: B,
        arguments: B::Takes,
    ) -> Lowered<Shared<B::Makes>> {
        let (identity, arguments) = (identity(&builder), operands(arguments));
        Ok(Shared(self.build_any(Arc::new(builder), identity, &arguments)?, PhantomData))
    }

    /// The same, with a function as the builder.
    pub fn make<A: Takes, R: Any + Send + Sync>(
        &mut self,
        name: &'static str,
        arguments: A,
        make: impl Fn(Given<A>) -> Result<R, Fault> + Send + Sync + 'static,
    ) -> Lowered<Shared<R>> {
        self.build(Pure::<A, R, _>(name, make, PhantomData), arguments)
    }

    fn build_any(
        &mut self,
        builder: Arc<dyn AnyBuilder>,
        identity: u64,
        arguments: &[Var],
    ) -> Lowered<Var> {
        if arguments.iter().any(|var| var.context() == Context::Neighbour) {
            return Err(self.fail("it cannot be made from a value for each neighbour"));
        }
        // Equal builders are merged only if their arguments are equal too, so that each has a
        // name of its own in the cache.
        let mut key = Digest::default();
        key.word(identity);
        arguments.iter().for_each(|var| key.word(var.index() as u64));
        let compiler = &mut *self.compiler;
        let index = compiler.pending.builders.get(&key.finish()).copied().unwrap_or_else(|| {
            let name = compiler.lasting_name(self.site);
            compiler.scheduler.builders.push((builder, identity, name));
            compiler.scheduler.builders.len() - 1
        });
        compiler.pending.builders.insert(key.finish(), index);
        Ok(add(Op::Build(index), arguments))
    }

    /// Something that is already made, such as a loaded file, as an argument or an output.
    pub fn ready<T: Any + Send + Sync>(&mut self, made: Made<T>) -> Lowered<Shared<T>> {
        self.build(Ready(made.0, None, PhantomData), ())
    }

    /// What a host has given in place of the file that a path input names, if that is a `T`. It may
    /// supply another for each frame.
    pub fn stand_in<T: Any + Send + Sync>(
        &mut self,
        input: Input<Text>,
    ) -> Lowered<Option<Shared<T>>> {
        let path = input.read(self)?;
        let given = self.compiler.given.assets.stand_in(&path).filter(|it| it.get::<T>().is_some());
        let ready = given.map(|given| Ready(given.clone(), Some(path.to_string()), PhantomData));
        ready.map(|ready| self.build(ready, ())).transpose()
    }

    /// What `read` makes of the file that a path input names. It is read once, and again when
    /// the file changes.
    pub fn load<T: Any + Send + Sync>(
        &mut self,
        input: Input<Text>,
        read: impl FnOnce(AssetFile) -> Result<T, AssetError>,
    ) -> Lowered<Made<T>> {
        self.load_part(input, "", read)
    }

    /// The same where `read` takes only a part of the file, which `part` tells from all others.
    pub fn load_part<T: Any + Send + Sync>(
        &mut self,
        input: Input<Text>,
        part: &str,
        read: impl FnOnce(AssetFile) -> Result<T, AssetError>,
    ) -> Lowered<Made<T>> {
        let path = input.read(self)?;
        if path.is_empty() {
            return Err(input.fail(self, "choose a file"));
        }
        let loaded = self.compiler.given.assets.load_part(&path, part, read);
        loaded.map(|file| Made(file, PhantomData)).map_err(|why| input.fail(self, why))
    }

    pub(super) fn check_barrier(&mut self) -> Lowered {
        if self.compiler.allows_barrier() {
            return Ok(());
        }
        Err(self.fail(
            "it works on a whole cloud, so it cannot run inside a cell sweep, a deformation or \
             an In Turn",
        ))
    }

    /// Runs an action on the node's cloud, whatever the conditions: pass it [`super::flow::live`].
    ///
    /// This is a barrier: all that was set is stored first, and per-particle values from before
    /// it cannot be used after it. At a birth the action sees the whole cloud, with the newborns
    /// from [`crate::program::Cloud::first_newborn`] on.
    pub fn act<A: Action>(&mut self, action: A, arguments: A::Takes) -> Lowered {
        self.act_on(elements::own_cloud(self), action, arguments)
    }

    pub(super) fn act_on<A: Action>(
        &mut self,
        cloud: usize,
        action: A,
        arguments: A::Takes,
    ) -> Lowered {
        let (action, arguments) = (Box::new(action), &operands(arguments));
        self.check_barrier()?;
        arguments.iter().try_for_each(|&var| attributes::check_own(self, Int(var).into()))?;
        let elements = elements::current(self);
        let compiler = &mut *self.compiler;
        let arguments = compiler.barrier(arguments);
        let (memory, name) = (compiler.program.memories.len(), compiler.lasting_name(self.site));
        compiler.program.memories.push(name);
        let act = Act { action, cloud, elements, arguments, memory, round: None };
        compiler.push_stage(Stage::Act(act));
        Ok(())
    }

    /// Whether Expect nodes are to be judged.
    pub fn expecting(&self) -> bool {
        self.compiler.given.options.expect
    }

    /// Leaves a record of per-step values, settings and resources in the state, in every step in
    /// which the node runs; see [`crate::cpu::State::records`].
    pub fn publish<S: Into<String>>(
        &mut self,
        kind: &'static str,
        fields: impl IntoIterator<Item = (S, Value)>,
    ) -> Lowered {
        let shown = flow::once_per_step(self)?;
        self.publish_when(shown, kind, fields)
    }

    /// The same, but where a per-step `shown` holds, whatever the conditions.
    pub fn publish_when<S: Into<String>>(
        &mut self,
        shown: ir::Bool,
        kind: &'static str,
        fields: impl IntoIterator<Item = (S, Value)>,
    ) -> Lowered {
        let fields: Vec<_> = fields.into_iter().map(|(name, value)| (name.into(), value)).collect();
        if let Some((name, _)) = fields.iter().find(|(_, value)| value.context() > Context::Step) {
            return Err(self.fail(format!("`{name}` takes one value, not one for each particle")));
        }
        let (site, cloud) = (self.site, elements::own_cloud(self));
        let pending = &mut self.compiler.pending;
        let vars = fields.iter().flat_map(|(_, value)| value.vars());
        pending.per_step.extend(vars.chain([&shown.0]));
        let shown = shown.0.index();
        let publication = Publication { kind, site, cloud, shown, fields: Vec::new() };
        pending.records.push((publication, fields));
        Ok(())
    }
}
