//! Where the store's calls, which block, are run.

use crate::store::StoreError;

#[derive(Clone)]
pub enum Threads {
    Real,
    /// All on the runtime's own, with a delay from this function before and after each, so that a seed fixes the order.
    #[cfg(test)]
    Simulated(std::sync::Arc<dyn Fn() -> std::time::Duration + Send + Sync>),
}

impl Threads {
    pub(super) async fn run<T: Send + 'static>(
        &self,
        call: impl FnOnce() -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        match self {
            Self::Real => tokio::task::spawn_blocking(call).await.map_err(|error| StoreError(error.to_string()))?,
            #[cfg(test)]
            Self::Simulated(delay) => {
                wait(delay()).await;
                let outcome = call();
                wait(delay()).await;
                outcome
            }
        }
    }
}

#[cfg(test)]
async fn wait(delay: std::time::Duration) {
    if !delay.is_zero() {
        tokio::time::sleep(delay).await;
    }
}
