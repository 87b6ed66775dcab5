//! Whoever does the upkeep: the daemon if there is one, and otherwise this process, on the store itself.

use std::fmt;
use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::sync::Arc;

use anyhow::{Result, bail};
use tokio::task::spawn_blocking;

use crate::cli::Common;
use crate::client::{Client, Target};
use crate::data_dir::DataDir;
use crate::engine::{self, Clock, Engine};
use crate::kernel::{Refusal, retention};
use crate::proto::*;
use crate::server::open_store;
use crate::store::{EmbeddedStore, Store};

pub enum Keeper {
    Daemon(Client),
    Direct(Direct),
}

/// The database if one is named, and otherwise the store in the directory.
pub struct Direct {
    dir: DataDir,
    database: Option<String>,
}

impl Keeper {
    /// Whoever was given a token or an address has no business with the store itself.
    pub fn find(common: &Common, database: Option<String>) -> Result<Self> {
        let is_direct = |dir: &DataDir| match database {
            Some(_) => common.named_address().is_none(),
            None => dir.address().is_err(),
        };
        Ok(match common.target()? {
            Target::Local { token: None, dir } if is_direct(&dir) => Self::Direct(Direct { dir, database }),
            target => Self::Daemon(Client::new(target)),
        })
    }

    pub async fn export(&self, output: File) -> Result<Contents> {
        let output = BufWriter::new(output);
        match self {
            Self::Daemon(client) => Ok(client.export(output).await?),
            Self::Direct(direct) => direct.read(|store| engine::export(store, output)).await,
        }
    }

    pub async fn verify(&self) -> Result<VerifyStoreResponse> {
        match self {
            Self::Daemon(client) => Ok(client.call(VerifyStoreRequest {}).await?),
            Self::Direct(direct) => direct.read(engine::verify).await,
        }
    }

    pub async fn import(&self, input: File) -> Result<Contents> {
        match self {
            Self::Daemon(client) => Ok(client.import(input).await?),
            Self::Direct(direct) => direct.write(async |engine| engine.import(BufReader::new(input)).await).await,
        }
    }

    pub async fn compact(&self, request: CompactStoreRequest) -> Result<CompactStoreResponse> {
        let direct = match self {
            Self::Daemon(client) => return Ok(client.call(request).await?),
            Self::Direct(direct) => direct,
        };
        direct.check_exists()?;
        let freed_bytes = direct.write(async |engine| engine.compact(retention::asked(&request)?).await).await?;
        Ok(CompactStoreResponse { freed_bytes })
    }
}

impl Direct {
    /// With no engine, so that no deadline fires and no goal changes.
    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Store) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T> {
        self.check_exists()?;
        let store = self.open().await?;
        let (done, closed) = spawn_blocking(move || (work(&*store), store.close())).await?;
        let done = done?;
        Ok(closed.map(|()| done)?)
    }

    async fn write<T>(&self, work: impl AsyncFnOnce(&Arc<Engine>) -> Result<T, Refusal>) -> Result<T> {
        let engine = Engine::start(self.open().await?, Clock::default()).await?;
        let (done, stopped) = (work(&engine).await, engine.stop().await);
        let done = done?;
        stopped.map(|()| done)
    }

    /// An empty backup of a mistyped directory would pass for a good one.
    fn check_exists(&self) -> Result<()> {
        if self.database.is_none() && !EmbeddedStore::exists(self.dir.path()) {
            let dir = self.dir.path().display();
            bail!("NOT_FOUND: {dir} has no daemon and no store; pass --data, or --store for PostgreSQL");
        }
        Ok(())
    }

    async fn open(&self) -> Result<Arc<dyn Store>> {
        // The store says what it had to mend, and the engine why a goal cannot be loaded.
        tracing_subscriber::fmt()
            .log_internal_errors(false)
            .with_env_filter("warn")
            .with_ansi(false)
            .with_writer(std::io::stderr)
            .init();
        Ok(open_store(&self.dir, self.database.clone()).await?.0)
    }
}

impl fmt::Display for Keeper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Daemon(_) => write!(f, "the daemon's store"),
            Self::Direct(Direct { dir, database: None }) => dir.path().display().fmt(f),
            Self::Direct(_) => write!(f, "the database"),
        }
    }
}
