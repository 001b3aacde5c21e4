//! What a person or a token may do: a role, in all categories or in some.

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};
use utoipa::ToSchema;

use crate::{
    domain::{CategoryId, order::rules::Dependencies},
    refusal::{Refusal, refusal, refuse},
};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    clap::ValueEnum,
    Serialize,
    Deserialize,
    ToSchema,
    AsRefStr,
    EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// Reads what shoppers see, and nothing that would hurt if its token were public
    Storefront,
    /// Reads and writes products, variants and signals, and nothing else
    Feed,
    /// Reads everything but credentials
    Auditor,
    /// Reads as an auditor, except about people and tokens, and writes drafts for approval
    Contributor,
    /// Reads as an auditor, and writes catalog and order
    Merchandiser,
    /// Also manages credentials and maintenance
    Admin,
}

/// A kind of request. Each route needs one, and so does each change.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Permission {
    OwnSession,
    ReadServed,
    ReadShopLeaders,
    ReadCatalog,
    /// Categories, with their plans, history and reports.
    ReadCategories,
    /// Figures and states that span all categories.
    ReadShop,
    ReadAccessHistory,
    WriteDrafts,
    /// Changing a category's order, members or settings.
    Curate,
    WriteProducts,
    /// Deleting products, and changing recipes, markets or which categories exist.
    ManageShop,
    Administer,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Rights {
    pub role: Role,
    /// The categories that the holder is limited to, in id order; null for all.
    #[schema(required)]
    pub categories: Option<Vec<CategoryId>>,
}

impl Role {
    pub fn for_a_person(self) -> Result<Self, Refusal> {
        if matches!(self, Self::Storefront | Self::Feed) {
            refuse!(
                InvalidInput,
                "the role {} is for tokens; a person is an auditor, a contributor, a merchandiser or an admin",
                self.as_ref()
            );
        }
        Ok(self)
    }

    pub fn may_be_limited(self) -> bool {
        !matches!(self, Self::Admin | Self::Feed)
    }
}

impl Permission {
    /// The roles that have it. A refusal names the first.
    pub fn roles(self) -> &'static [Role] {
        use Role::*;
        match self {
            Self::OwnSession => &[Storefront, Auditor, Contributor, Merchandiser, Admin, Feed],
            Self::ReadServed | Self::ReadShopLeaders => {
                &[Storefront, Auditor, Contributor, Merchandiser, Admin]
            }
            Self::ReadCatalog => &[Auditor, Contributor, Merchandiser, Admin, Feed],
            Self::ReadCategories | Self::ReadShop => &[Auditor, Contributor, Merchandiser, Admin],
            Self::ReadAccessHistory => &[Auditor, Merchandiser, Admin],
            Self::WriteDrafts => &[Contributor, Merchandiser, Admin],
            Self::Curate | Self::ManageShop => &[Merchandiser, Admin],
            Self::WriteProducts => &[Merchandiser, Admin, Feed],
            Self::Administer => &[Admin],
        }
    }

    /// Whether it is refused to a holder who is limited to some categories.
    pub fn is_shop_wide(self) -> bool {
        use Permission::*;
        !matches!(
            self,
            OwnSession | ReadServed | ReadCatalog | ReadCategories | WriteDrafts | Curate
        )
    }
}

impl Rights {
    /// The rights of Endcap's own jobs, and of whoever runs its command.
    pub const ALL: Self = Self::of(Role::Admin);
    /// What is left to someone who has been removed.
    pub const NONE: Self = Self { role: Role::Storefront, categories: Some(vec![]) };

    pub const fn of(role: Role) -> Self {
        Self { role, categories: None }
    }

    pub fn new(role: Role, mut categories: Option<Vec<CategoryId>>) -> Result<Self, Refusal> {
        if let Some(categories) = &mut categories {
            if !role.may_be_limited() {
                refuse!(InvalidInput { field: "categories" } =>
                    "the role {} is for the whole shop, so it takes no `categories`", role.as_ref());
            }
            categories.sort_unstable();
            categories.dedup();
        }
        Ok(Self { role, categories })
    }

    /// The categories that lists are narrowed to, or `None` for all.
    pub fn within(&self) -> Option<&[CategoryId]> {
        if self.role == Role::Feed { Some(&[]) } else { self.categories.as_deref() }
    }

    pub fn has(&self, category: impl AsRef<str>) -> bool {
        let find =
            |own: &[CategoryId]| own.binary_search_by(|it| it.as_ref().cmp(category.as_ref()));
        self.within().is_none_or(|own| find(own).is_ok())
    }

    pub fn may(&self, permission: Permission) -> bool {
        permission.roles().contains(&self.role)
            && !(permission.is_shop_wide() && self.categories.is_some())
    }

    pub fn may_curate<'a>(&self, categories: impl IntoIterator<Item = &'a CategoryId>) -> bool {
        self.may(Permission::Curate) && categories.into_iter().all(|category| self.has(category))
    }

    pub fn require(&self, permission: Permission) -> Result<(), Refusal> {
        if !permission.roles().contains(&self.role) {
            let (role, yours) = (permission.roles()[0].as_ref(), self.role.as_ref());
            refuse!(Forbidden::NeedsRole { role } => "this needs the role {role}, and yours is {yours}");
        }
        if !self.may(permission) { Err(shop_wide()) } else { Ok(()) }
    }

    pub fn check_categories(
        &self,
        categories: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<(), Refusal> {
        if categories.into_iter().all(|category| self.has(category)) {
            Ok(())
        } else {
            Err(other_category())
        }
    }

    /// Checks a request for the figures of a category, or else of the whole shop.
    pub fn check_figures(&self, category: Option<&CategoryId>) -> Result<(), Refusal> {
        if self.categories.is_some() && category.is_none() {
            return Err(shop_wide());
        }
        self.check_categories(category)
    }

    /// Checks a condition that is tested on the whole catalog, where a metric would reveal the whole shop's figures.
    pub fn check_catalog_condition(&self, needs: &Dependencies) -> Result<(), Refusal> {
        if !needs.totals.is_empty() {
            self.check_figures(None)?;
        }
        self.check_categories(&needs.categories)
    }

    /// Checks a condition on members of which some may only be proposed. A contributor can propose any product.
    pub fn check_draft_condition(&self, needs: &Dependencies) -> Result<(), Refusal> {
        if self.may(Permission::Curate) {
            self.check_categories(&needs.categories)
        } else {
            self.check_catalog_condition(needs)
        }
    }
}

/// It does not name the category, which the holder may know nothing of.
pub fn other_category() -> Refusal {
    refusal!(Forbidden::OtherCategory => "this involves a category that is not one of yours; an admin can add it")
}

pub fn shop_wide() -> Refusal {
    refusal!(Forbidden::ShopWide => "this concerns the whole shop, and you are limited to some categories")
}
