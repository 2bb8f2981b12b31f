//! The page's end of a worker: a queue of questions, a watchdog, and recovery when the worker dies.

mod connection;
mod hook;
mod question;

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use gloo_timers::callback::{Interval, Timeout};
use passlens_views::protocol::{Activity, Halt, Kept, Message, Origin, Report, Response};
use passlens_views::{Input, Problem};

use connection::{Build, Connection};
pub use hook::{Reply, use_answer};
use question::{Answer, AnyQuery, Memory, Question, Ticket};

/// How long the worker may stay silent, as it does during one pass, before it is given up on.
const PATIENCE_SECONDS: u32 = 15;
/// How long it may stay silent over an input that the user has changed since.
const STALE_PATIENCE_SECONDS: u32 = 2;
const HEAVY_TEXT_BYTES: usize = 2 << 20;
const IDLE_SECONDS: u32 = 5;
/// A longer text takes long enough that its timeline should be drawn as soon as it is known.
const LIGHT_TEXT_BYTES: usize = 100_000;
/// Longer than the gap between two keys of someone typing.
const TYPING_PAUSE_MS: u32 = 500;

/// A worker that answers queries, one at a time and in order. It starts when it is first asked.
#[derive(Clone)]
pub struct Engine(Rc<RefCell<State>>);

/// What a worker is for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Job {
    /// The views of the passes. It needs neither the interpreter nor the backend, so it is a smaller download.
    #[default]
    Draw,
    /// Running and compiling.
    Run,
    /// Long work, which should not take a core from the page while the user types.
    Check,
    /// Marking an assignment.
    Grade,
}

#[derive(Default)]
struct State {
    connection: Option<Connection>,
    /// The input that the worker was last sent.
    loaded: Option<Rc<Input>>,
    waiting: VecDeque<Question>,
    running: Option<Question>,
    job: Job,
    /// The smallest worker has met something that it leaves to a larger one.
    has_outgrown_core: bool,
    /// Nothing is sent while this runs.
    pause: Option<Timeout>,
    /// What the worker last said that it was doing. Nothing while its code is still downloading.
    activity: Option<Activity>,
    silent_seconds: u32,
    watchdog: Option<Interval>,
    halt: Option<(Rc<Input>, Halt)>,
    memory: Memory,
    /// The queries whose answers fill the panes.
    on_show: Vec<Weak<AnyQuery>>,
}

impl PartialEq for Engine {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl State {
    /// After an edit, what the panes will ask goes before the overview, so that all is drawn in one frame.
    fn ask_ahead(&mut self, input: &Rc<Input>, overview: &Ticket) {
        let is_edit = self.loaded.as_ref().is_some_and(|last| last.passes == input.passes && last != input);
        if is_edit && input.ir.len() <= LIGHT_TEXT_BYTES {
            self.waiting.extend(self.on_show.iter().filter_map(Weak::upgrade).map(|query| Question {
                input: input.clone(),
                query: (*query).clone(),
                deliver: None,
                ticket: Rc::downgrade(overview),
            }));
        }
    }

    fn outgrow_core(&mut self) {
        self.has_outgrown_core = true;
        if let Some(question) = self.running.take() {
            self.waiting.push_front(question);
        }
    }

    /// WebAssembly never gives memory back, so an idle worker with a copy of a long text is ended.
    /// Its answers are remembered, and the next question starts another.
    fn rest(&mut self) {
        self.silent_seconds += 1;
        let is_heavy = self.loaded.as_ref().is_some_and(|input| input.ir.len() > HEAVY_TEXT_BYTES);
        if is_heavy && self.job != Job::Draw && self.silent_seconds > IDLE_SECONDS {
            (self.connection, self.loaded) = (None, None);
        }
    }
}

impl Engine {
    pub fn new(job: Job) -> Self {
        Engine(Rc::new(RefCell::new(State { job, ..State::default() })))
    }

    fn ticket_for(&self, query: AnyQuery) -> Ticket {
        let (ticket, on_show) = (Rc::new(query), &mut self.0.borrow_mut().on_show);
        on_show.retain(|other| other.strong_count() > 0);
        on_show.extend(ticket.is_for_pane().then(|| Rc::downgrade(&ticket)));
        ticket
    }

    fn recall(&self, input: &Rc<Input>, query: &AnyQuery) -> Option<Rc<dyn Any>> {
        self.0.borrow().memory.recall(input, query)
    }

    /// Calls `deliver` with the answer, later, unless the ticket has been dropped by then.
    fn ask(&self, input: Rc<Input>, ticket: &Ticket, deliver: Box<dyn FnOnce(Answer)>) {
        self.await_pause_before(&input);
        let mut state = self.0.borrow_mut();
        if ticket.is_overview() {
            state.ask_ahead(&input, ticket);
        }
        let (query, ticket) = ((**ticket).clone(), Rc::downgrade(ticket));
        state.waiting.push_back(Question { input, query, deliver: Some(deliver), ticket });
        drop(state);
        self.send_next();
    }

    fn await_pause_before(&self, input: &Rc<Input>) {
        let state = &mut *self.0.borrow_mut();
        if state.job == Job::Grade || state.job == Job::Check && state.loaded.as_ref() != Some(input) {
            let resume = self.weakly(|engine, ()| {
                engine.0.borrow_mut().pause = None;
                engine.send_next();
            });
            state.pause = Some(Timeout::new(TYPING_PAUSE_MS, move || resume(())));
        }
    }

    fn send_next(&self) {
        let state = &mut *self.0.borrow_mut();
        state.waiting.retain(Question::is_wanted);
        if state.running.is_some() || state.pause.is_some() {
            return;
        }
        let Some(question) = state.waiting.pop_front() else { return };
        let build = match (state.job, &question.input.script) {
            (Job::Grade, _) | (_, Some(_)) => Build::Python,
            // The smallest worker is also the slowest.
            (Job::Draw, None) if !state.has_outgrown_core && question.input.ir.len() <= HEAVY_TEXT_BYTES => {
                Build::Core
            }
            _ => Build::Tools,
        };
        if state.connection.as_ref().is_some_and(|open| open.build < build) {
            (state.connection, state.loaded) = (None, None);
        }
        let (kept, input) = match &state.loaded {
            Some(loaded) if *loaded == question.input => (Kept::default(), None),
            loaded => {
                let (kept, ir) = Kept::between(loaded.as_ref().map_or("", |it| &it.ir), &question.input.ir);
                let ir =
                    if ir.len() == question.input.ir.len() { question.input.ir.clone() } else { ir.into() };
                (kept, Some(Input { ir, ..(*question.input).clone() }.into()))
            }
        };
        let message = Message {
            input,
            kept,
            halt: state
                .halt
                .as_ref()
                .filter(|(input, _)| *input == question.input)
                .map(|(_, halt)| halt.clone()),
            request: question.query.request.clone(),
        };
        state
            .connection
            .get_or_insert_with(|| Connection::open(build, self.weakly(Engine::hear)))
            .send(message);
        state.watchdog.get_or_insert_with(|| {
            let tick = self.weakly(|engine, ()| engine.tick());
            Interval::new(1000, move || tick(()))
        });
        state.loaded = Some(question.input.clone());
        state.running = Some(question);
        state.activity = None;
    }

    /// A callback that does not keep the engine, and so its worker, alive.
    fn weakly<T: 'static>(&self, method: fn(&Engine, T)) -> impl Fn(T) + Clone + use<T> {
        let state = Rc::downgrade(&self.0);
        move |argument| {
            if let Some(state) = state.upgrade() {
                method(&Engine(state), argument);
            }
        }
    }

    fn hear(&self, report: Report) {
        match report {
            Report::Working(activity) => {
                let mut state = self.0.borrow_mut();
                state.activity = Some(activity);
                state.silent_seconds = 0;
            }
            Report::Answer(Err(Problem { origin: Origin::SmallBuild, .. })) => {
                self.0.borrow_mut().outgrow_core();
                self.send_next();
            }
            Report::Answer(answer) => self.finish(answer),
            Report::Crashed(message) => self.recover(format!("crashed: {message}")),
        }
    }

    fn finish(&self, response: Result<Response, Problem>) {
        let mut state = self.0.borrow_mut();
        state.silent_seconds = 0;
        let mut deliveries = Vec::new();
        if let Some(question) = state.running.take().filter(Question::is_wanted) {
            let answer = response.and_then(|response| question.query.answer_in(response));
            match &answer {
                Ok(answer) => state.memory.keep(&question, answer.clone()),
                Err(_) => state.waiting.retain(|next| next.deliver.is_some() || next.input != question.input),
            }
            // Several components often ask the same.
            let is_same = |next: &Question| next.query == question.query && next.input == question.input;
            let (same, others): (VecDeque<_>, _) = state.waiting.drain(..).partition(is_same);
            state.waiting = others;
            let wanted = [question].into_iter().chain(same).filter(Question::is_wanted);
            deliveries.extend(wanted.filter_map(|it| Some((it.deliver?, answer.clone()))));
        }
        drop(state);
        deliveries.into_iter().for_each(|(deliver, answer)| deliver(answer));
        self.send_next();
    }

    fn tick(&self) {
        let mut state = self.0.borrow_mut();
        if state.running.is_none() {
            return state.rest();
        }
        let (Some(question), Some(_)) = (&state.running, &state.activity) else { return };
        let is_stale = !question.is_wanted() && state.waiting.iter().any(|next| next.input != question.input);
        state.silent_seconds += 1;
        if state.silent_seconds > if is_stale { STALE_PATIENCE_SECONDS } else { PATIENCE_SECONDS } {
            drop(state);
            self.recover(format!("did not finish within {PATIENCE_SECONDS} seconds"));
        }
    }

    /// Replaces the worker. If a pass killed it, the question is asked again of the steps before that pass.
    fn recover(&self, cause: String) {
        let mut state = self.0.borrow_mut();
        state.connection = None;
        state.loaded = None;
        let culprit = match state.activity.take() {
            Some(Activity::Pass { step, name }) => {
                if let Some(question) = state.running.take().filter(Question::is_wanted) {
                    state.halt = Some((question.input.clone(), Halt { step, pass: name, cause }));
                    state.waiting.push_front(question);
                }
                drop(state);
                return self.send_next();
            }
            Some(Activity::Reading) => "Reading the IR",
            Some(Activity::Answering) => "Building this view",
            None => "The optimizer",
        };
        drop(state);
        self.finish(Err(Problem::new(format!("{culprit} {cause}"))));
    }
}
