//! Prometheus metrics. They are sums over all goals, so they name no goal, agent or path, and need no token.

use std::sync::Arc;
use std::time::Instant;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tonic::body::Body;
use tonic::codegen::http;
use tonic::service::Routes;
use tower::service_fn;

use super::{Answer, Api};
use crate::kernel::{Caller, Query};
use crate::proto::*;

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels<const N: usize> = [(&'static str, String); N];

/// What is counted as calls are served. The rest is read from the goals at each scrape.
pub struct Calls {
    answered: Family<Labels<2>, Counter>,
    seconds: Histogram,
}

impl Default for Calls {
    fn default() -> Self {
        Self { answered: Family::default(), seconds: Histogram::new(exponential_buckets(0.000_1, 2.5, 12)) }
    }
}

impl Calls {
    /// `path` must be one that is served, or callers could grow the labels without bound.
    pub fn note<T>(&self, path: &str, answer: &Answer<T>, began: Instant) {
        let method = path.rsplit('/').next().unwrap_or(path).to_owned();
        let outcome = answer.as_ref().map_or_else(|refusal| refusal.reason.short_name(), |_| "ok".to_owned());
        self.answered.get_or_create(&[("method", method), ("outcome", outcome)]).inc();
        self.seconds.observe(began.elapsed().as_secs_f64());
    }
}

pub fn route(api: Arc<Api>, routes: Routes) -> Routes {
    // A scrape reads every goal and needs no token, so they run one at a time.
    let scraping = Arc::new(tokio::sync::Mutex::new(()));
    let scrape = service_fn(move |_| {
        let (api, scraping) = (api.clone(), scraping.clone());
        async move {
            let _alone = scraping.lock().await;
            let mut response = http::Response::new(Body::new(scrape(&api).await));
            response.headers_mut().insert(http::header::CONTENT_TYPE, http::HeaderValue::from_static(CONTENT_TYPE));
            Ok(response)
        }
    });
    routes.into_axum_router().route_service("/metrics", scrape).into()
}

async fn scrape(api: &Api) -> String {
    let (mut registry, commits) = (Registry::with_prefix("rota"), api.engine.commits());
    registry.register("calls", "Unary calls, by method and outcome", api.calls.answered.clone());
    registry.register("call_seconds", "How long unary calls took", api.calls.seconds.clone());
    registry.register("streams", "Open streams", ConstGauge::new(api.activity.open_streams() as i64));
    registry.register("store_up", "Whether the store can be used", ConstGauge::new(i64::from(api.engine.is_serving())));
    registry.register("commits", "Commits that this daemon handed to the store", ConstCounter::new(commits.count));
    registry.register("commit_groups", "The groups that they went in", ConstCounter::new(commits.groups));
    registry.register("commit_failures", "Groups that the store failed", ConstCounter::new(commits.failures));
    registry.register("commit_seconds", "Time spent waiting for groups", ConstCounter::new(commits.time.as_secs_f64()));
    if api.engine.is_serving() {
        register_goals(&mut registry, &statuses(api).await);
    }
    let mut text = String::new();
    encode(&mut text, &registry).ok();
    text
}

async fn statuses(api: &Api) -> Vec<GetStatusResponse> {
    let mut statuses = Vec::new();
    for goal in api.engine.goals() {
        let request = GetStatusRequest { goal: goal.name().to_owned() };
        statuses.extend(goal.read(&Caller::daemon(), |asking| request.answer(asking)).await);
    }
    statuses
}

/// Gauges, since deleting a goal takes its share away.
fn register_goals(registry: &mut Registry, statuses: &[GetStatusResponse]) {
    let [goals, todos, attention] = <[Family<Labels<1>, Gauge>; 3]>::default();
    let add = |family: &Family<_, Gauge>, label, value: String, count: u64| {
        family.get_or_create(&[(label, value)]).inc_by(count as i64);
    };
    for status in statuses {
        add(&goals, "outlook", status.outlook().short_name(), 1);
        status.attention.iter().for_each(|item| add(&attention, "kind", item.kind().short_name(), 1));
        let progress = status.progress.unwrap_or_default();
        macro_rules! standings {
            ($($name:ident)*) => {$(add(&todos, "standing", stringify!($name).into(), progress.$name);)*};
        }
        standings!(ready running waiting gated retrying held blocked deferred watching verified unverified closed);
    }
    registry.register("goals", "Goals, by outlook", goals);
    registry.register("todos", "Todos, by standing", todos);
    registry.register("attention", "What needs a person, up to fifty for each goal", attention);

    let spent =
        statuses.iter().filter_map(|status| status.spend?.lifetime).fold(Tally::default(), |sum, one| sum + one);
    registry.register(
        "agents",
        "Registered agents",
        ConstGauge::new(statuses.iter().map(|status| i64::from(status.agent_count)).sum::<i64>()),
    );
    registry.register("spent_turns", "Turns that were written back", ConstGauge::new(spent.turns as f64));
    registry.register("spent_tokens", "Tokens used", ConstGauge::new(spent.tokens as f64));
    registry.register("spent_usd", "Cost in US dollars", ConstGauge::new(spent.cost_usd));
}
