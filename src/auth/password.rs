//! Password hashing with Argon2id, on blocking threads.

use std::sync::LazyLock;

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use tokio::sync::Semaphore;

use crate::refusal::{Refusal, refuse};

const LENGTHS: std::ops::RangeInclusive<usize> = 8..=1024;

pub fn check(password: &str) -> Result<(), Refusal> {
    if !LENGTHS.contains(&password.chars().count()) {
        let (field, (min, max)) = ("password", LENGTHS.into_inner());
        refuse!(InvalidInput::WrongLength { field, min, max } =>
            "a password has {min} to {max} characters");
    }
    Ok(())
}

pub async fn hash(password: String) -> Result<String, Refusal> {
    check(&password)?;
    Ok(run_one_at_a_time(move || hash_blocking(&password)).await)
}

/// Takes as long without a stored hash, so that timing does not tell which names exist.
pub async fn verify(password: String, stored: Option<String>) -> bool {
    static DUMMY_HASH: LazyLock<String> = LazyLock::new(|| hash_blocking(&crate::secret::new()));
    run_one_at_a_time(move || {
        PasswordHash::new(stored.as_ref().unwrap_or_else(|| &DUMMY_HASH))
            .is_ok_and(|hash| Argon2::default().verify_password(password.as_bytes(), &hash).is_ok())
    })
    .await
}

fn hash_blocking(password: &str) -> String {
    let hash = Argon2::default().hash_password(password.as_bytes());
    hash.expect("the default parameters take any password").to_string()
}

/// Limits hashing, because each hash takes a core and 19 MB and anyone may try to sign in.
async fn run_one_at_a_time<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    static PERMITS: Semaphore = Semaphore::const_new(1);
    let _permit = PERMITS.acquire().await;
    tokio::task::spawn_blocking(work).await.expect("hashing does not panic")
}
