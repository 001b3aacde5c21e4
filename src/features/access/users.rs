use serde::Deserialize;
use utoipa::ToSchema;
use validator::Validate;

use super::{
    Access, refuse_idempotency_key,
    rights::{RightsEdit, check_known},
};
use crate::{
    auth,
    auth::{Credential, Rights, Role, User, password, record::AccessAction},
    domain::{ActorKind, CategoryId, history::chain::Hash, present},
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    refusal::{Code, refuse},
    store::{Db, access_history::record, sessions, users, users::Account},
};

/// Needs a `password`, an `email`, or both.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    /// Defaults to the email.
    pub name: Option<String>,
    pub role: Role,
    /// The categories to limit them to; null for all.
    pub categories: Option<Vec<CategoryId>>,
    /// Lets them in by single sign-on.
    pub email: Option<String>,
    #[schema(min_length = 8)]
    pub password: Option<String>,
}

/// A field left out stays as it is.
#[derive(Default, Deserialize, Validate, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UserEdit {
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub role: Option<Role>,
    /// The categories to limit them to; null for all. A new admin loses any.
    #[serde(deserialize_with = "present")]
    pub categories: Option<Option<Vec<CategoryId>>>,
    /// Another email, or null, unbinds them from their account at the provider, and signs them out.
    #[serde(deserialize_with = "present")]
    pub email: Option<Option<String>>,
}

impl Access {
    pub async fn users(&self) -> Result<Vec<User>> {
        Ok(users::all(&self.reads.get().await?).await?)
    }

    /// `which` is a user's id or name, here and in the methods below.
    pub async fn user(&self, which: &str) -> Result<User> {
        Ok(find(&self.reads.get().await?, which).await?.user)
    }

    pub async fn add_user(&self, context: &WriteContext, new: NewUser) -> Result<User> {
        let account = new.account().await?;
        if account.user.has_password {
            refuse_idempotency_key(context)?;
        }
        let write =
            async |tx: &mut Transaction| insert(tx, &account).await.map(|()| account.user.clone());
        self.engine.write(context, Locks::Credentials, write).await
    }

    /// `session` is the caller's own, which stays open if the edit ends the user's other sessions.
    pub async fn edit_user(
        &self,
        context: &WriteContext,
        which: &str,
        edit: UserEdit,
        session: Option<&str>,
    ) -> Result<User> {
        let rights = RightsEdit {
            role: edit.role.map(Role::for_a_person).transpose()?,
            categories: edit.categories,
        };
        let email = edit.email.map(|email| email.as_deref().map(auth::email).transpose());
        let email = email.transpose()?;
        let write = async move |tx: &mut Transaction| {
            let (db, by) = (&*tx, &tx.actor);
            let mut user = find(db, which).await?.user;

            if rights.role.is_some_and(|role| role != Role::Admin)
                || email == Some(None) && !user.has_password
            {
                check_not_last_admin(db, &user).await?;
            }
            user.credential.rights = rights.apply(db, (&user).into()).await?;
            if let Some(email) = email.filter(|email| *email != user.email) {
                check_email_free(db, email.as_deref()).await?;
                if user.bound {
                    sessions::close_all(db, user.credential.id, session.map(Hash::of)).await?;
                }
                (user.email, user.bound) = (email, false);
                record(db, by, AccessAction::SetEmail, (&user).into()).await?;
            }
            users::save(db, &user).await?;
            Ok(user)
        };
        self.engine.write(context, Locks::Credentials, write).await
    }

    /// Also ends the user's sessions.
    pub async fn remove_user(&self, context: &WriteContext, which: &str) -> Result<User> {
        let write = async |tx: &mut Transaction| {
            let user = find(tx, which).await?.user;
            check_not_last_admin(tx, &user).await?;
            users::delete(tx, user.credential.id).await?;
            record(tx, &context.actor, AccessAction::Remove, (&user).into()).await?;
            Ok(user)
        };
        self.engine.write(context, Locks::Credentials, write).await
    }
}

impl NewUser {
    pub(super) async fn account(self) -> Result<Account> {
        let email = self.email.as_deref().map(auth::email).transpose()?;
        if email.is_none() && self.password.is_none() {
            refuse!(InvalidInput::NeedsSignIn =>
                "a person needs a `password`, or an `email` for single sign-on");
        }
        let name = self.name.as_ref().or(email.as_ref()).map_or("", String::as_str);
        let credential = Credential::new(
            ActorKind::Person,
            name,
            Rights::new(self.role.for_a_person()?, self.categories)?,
        )?;
        let password_hash = match self.password {
            Some(password) => Some(password::hash(password).await?),
            None => None,
        };
        let user = User { credential, email, has_password: password_hash.is_some(), bound: false };
        Ok(Account { user, password_hash, issuer: None })
    }
}

pub(super) async fn insert(db: &Transaction, account: &Account) -> Result<()> {
    let user = &account.user;
    check_email_free(db, user.email.as_deref()).await?;
    check_known(db, &user.credential.rights).await?;
    if !users::insert(db, user, account.password_hash.as_deref()).await? {
        let name = &user.credential.name;
        refuse!(NameTaken { name } => "there is a user named {name:?} already");
    }
    Ok(record(db, &db.actor, AccessAction::Create, user.into()).await?)
}

pub(super) async fn find(db: &Db, which: &str) -> Result<Account> {
    let found = users::find(db, which).await?;
    Ok(found.ok_or_else(|| Code::NotFound.because(format!("there is no user {which:?}")))?)
}

pub(super) async fn admins(db: &Db) -> Result<usize> {
    Ok(users::all(db)
        .await?
        .iter()
        .filter(|user| user.credential.rights.role == Role::Admin)
        .count())
}

/// Another admin counts only if they have a way to sign in.
async fn check_not_last_admin(db: &Db, User { credential, .. }: &User) -> Result<()> {
    let can_take_over = |other: &User| {
        other.credential.id != credential.id
            && other.credential.rights.role == Role::Admin
            && (other.has_password || other.email.is_some())
    };
    if credential.rights.role == Role::Admin && !users::all(db).await?.iter().any(can_take_over) {
        let name = &credential.name;
        refuse!(Conflict::LastAdmin { name } =>
            "{name:?} is the last admin who can sign in; make someone else an admin first");
    }
    Ok(())
}

async fn check_email_free(db: &Db, email: Option<&str>) -> Result<()> {
    if let Some(email) = email
        && let Some(Account { user, .. }) = users::with_email(db, email).await?
    {
        let name = user.credential.name;
        refuse!(NameTaken { field: "email", name } => "{name:?} has the email {email:?} already");
    }
    Ok(())
}
