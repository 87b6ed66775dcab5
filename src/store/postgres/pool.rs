//! Blocking connections. Each has a runtime of its own, so that a call is served by the thread that makes it.

use std::collections::hash_map::Entry;
use std::future::poll_fn;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::{Condvar, Mutex};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_postgres::types::ToSql;
use tokio_postgres::{AsyncMessage, Client, Notification, Row, Statement};

use super::address::Address;
use crate::store::StoreError;

const CONNECT_PATIENCE: Duration = Duration::from_secs(5);

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        // The server's detail may quote a stored record.
        match error.as_db_error() {
            Some(error) => Self(format!("PostgreSQL says: {}", error.message())),
            None => Self(format!("PostgreSQL: {:#}", anyhow::Error::from(error))),
        }
    }
}

fn given_up() -> StoreError {
    StoreError("the connection to PostgreSQL was given up".into())
}

/// What all of a daemon's connections have in common.
pub struct Database {
    address: Address,
    /// Changes when every connection is to be given up.
    resets: watch::Sender<()>,
}

impl Database {
    pub fn new(address: Address) -> Arc<Self> {
        Arc::new(Self { address, resets: watch::Sender::new(()) })
    }

    /// Fails the calls in flight, which may otherwise wait long on a server that has gone.
    pub fn reset(&self) {
        self.resets.send_replace(());
    }

    /// `hear` is called only while the connection is running something.
    pub fn connect(&self, hear: impl Fn(Notification) + Send + 'static) -> Result<Connection, StoreError> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = Some(runtime.map_err(|error| StoreError(format!("cannot make a connection: {error}")))?);
        let mut driver = Driver { runtime, resets: self.resets.subscribe() };
        let client = driver.run(CONNECT_PATIENCE, async {
            let (client, mut socket) = self.address.config.connect(self.address.tls.clone()).await?;
            tokio::spawn(async move {
                while let Some(Ok(message)) = poll_fn(|context| socket.poll_message(context)).await {
                    if let AsyncMessage::Notification(notification) = message {
                        hear(notification);
                    }
                }
            });
            client.batch_execute(include_str!("sql/session.sql")).await?;
            Ok(client)
        })?;
        Ok(Connection { session: Session { client, prepared: HashMap::default() }, driver })
    }
}

struct Driver {
    /// `None` only while it is dropped.
    runtime: Option<Runtime>,
    resets: watch::Receiver<()>,
}

impl Driver {
    fn run<T>(
        &mut self,
        patience: Duration,
        work: impl Future<Output = Result<T, StoreError>>,
    ) -> Result<T, StoreError> {
        self.runtime.as_ref().ok_or_else(given_up)?.block_on(async {
            tokio::select! {
                biased;
                done = timeout(patience, work) => {
                    done.unwrap_or_else(|_| Err(StoreError(format!("PostgreSQL did not answer in {patience:?}"))))
                }
                _ = self.resets.changed() => Err(given_up()),
            }
        })
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // A plain drop waits for name look-ups, and panics inside another runtime.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

pub struct Session {
    pub client: Client,
    prepared: HashMap<&'static str, Statement>,
}

pub type Parameters<'a> = &'a [&'a (dyn ToSql + Sync)];

impl Session {
    pub async fn query(&mut self, sql: &'static str, parameters: Parameters<'_>) -> Result<Vec<Row>, StoreError> {
        let statement = self.prepare(sql).await?;
        Ok(self.client.query(&statement, parameters).await?)
    }

    pub async fn query_one(&mut self, sql: &'static str, parameters: Parameters<'_>) -> Result<Row, StoreError> {
        let statement = self.prepare(sql).await?;
        Ok(self.client.query_one(&statement, parameters).await?)
    }

    async fn prepare(&mut self, sql: &'static str) -> Result<Statement, StoreError> {
        Ok(match self.prepared.entry(sql) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(self.client.prepare(sql).await?).clone(),
        })
    }
}

/// After an error it must be dropped.
pub struct Connection {
    session: Session,
    driver: Driver,
}

impl Connection {
    pub fn run<T>(
        &mut self,
        patience: Duration,
        work: impl AsyncFnOnce(&mut Session) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.driver.run(patience, work(&mut self.session))
    }

    pub fn was_reset(&self) -> bool {
        self.driver.resets.has_changed().unwrap_or(true)
    }
}

pub struct Pool {
    database: Arc<Database>,
    patience: Duration,
    /// The places that are not in use, each with its connection if it has one.
    free: Mutex<Vec<Option<Connection>>>,
    freed: Condvar,
    reconnects: bool,
}

impl Pool {
    pub fn new(database: &Arc<Database>, size: usize, patience: Duration) -> Self {
        let free = Mutex::new((0..size).map(|_| None).collect());
        Self { database: database.clone(), patience, free, freed: Condvar::new(), reconnects: true }
    }

    /// One connection that starts by running `script`, for a transaction or a lock. Once it fails, every call does.
    pub fn session(database: &Arc<Database>, patience: Duration, script: &str) -> Result<Self, StoreError> {
        let pool = Self::new(database, 1, patience);
        pool.run(async |session| Ok(session.client.batch_execute(script).await?))?;
        Ok(Self { reconnects: false, ..pool })
    }

    pub fn query_one(&self, sql: &'static str, parameters: Parameters) -> Result<Row, StoreError> {
        self.run(async |session| session.query_one(sql, parameters).await)
    }

    pub fn query(&self, sql: &'static str, parameters: Parameters) -> Result<Vec<Row>, StoreError> {
        self.run(async |session| session.query(sql, parameters).await)
    }

    pub fn run<T>(&self, work: impl AsyncFnOnce(&mut Session) -> Result<T, StoreError>) -> Result<T, StoreError> {
        let mut place = self.take()?;
        let mut connection = match place.connection.take().filter(|connection| !connection.was_reset()) {
            Some(connection) => connection,
            None if self.reconnects => self.database.connect(drop)?,
            None => return Err(given_up()),
        };
        let answer = connection.run(self.patience, work)?;
        place.connection = Some(connection);
        Ok(answer)
    }

    pub fn disconnect(&self) {
        self.free.lock().fill_with(|| None);
    }

    fn take(&self) -> Result<Place<'_>, StoreError> {
        let mut free = self.free.lock();
        self.freed.wait_while_for(&mut free, |free| free.is_empty(), self.patience);
        let connection = free.pop().ok_or_else(|| StoreError("every connection to PostgreSQL is busy".into()))?;
        Ok(Place { pool: self, connection })
    }
}

struct Place<'a> {
    pool: &'a Pool,
    connection: Option<Connection>,
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.pool.free.lock().push(self.connection.take());
        self.pool.freed.notify_one();
    }
}
