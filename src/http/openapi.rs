use axum::http::Method;
use utoipa::{
    OpenApi, openapi,
    openapi::{
        Content, ObjectBuilder, Ref, RefOr, ResponseBuilder, Type,
        path::{Operation, ParameterBuilder, ParameterIn},
        security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
    },
};

use super::{problem, routes};
use crate::{
    auth::Role,
    domain::{
        Action, ActorKind,
        leaders::{Figure, Interval, period::Period},
        plan::PlanStatus,
    },
    mirror::feed::FeedEvent,
};

#[derive(OpenApi)]
#[openapi(
    info(title = "Endcap", description = "The curated order of products in a shop's categories."),
    components(schemas(
        problem::Problem,
        Figure,
        Interval,
        crate::files::RowError,
        FeedEvent,
        Action,
        ActorKind,
        Period,
        PlanStatus
    ))
)]
struct Root;

/// Builds the document from the route table. An operation has a security requirement for each role allowed.
pub fn document() -> openapi::OpenApi {
    let mut document = Root::openapi();
    let token = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", token);
    let problem = ResponseBuilder::new()
        .description("A problem, with a stable `code`")
        .content(problem::CONTENT_TYPE, Content::new(Some(Ref::from_schema_name("Problem"))))
        .build();
    let key = ParameterBuilder::new()
        .name("Idempotency-Key")
        .parameter_in(ParameterIn::Header)
        .required(openapi::Required::False)
        .description(Some("For 24 hours, the same request under this key gets its first answer. Making a token or a password takes no key."))
        .schema(Some(
            ObjectBuilder::new().schema_type(Type::String).pattern(Some(r"^[\t -~]{1,255}$")),
        ))
        .build();

    for (policy, routes) in routes::table() {
        let mut part = routes.into_openapi();
        for (method, _, operation) in operations(&mut part) {
            operation.responses.responses.insert("default".into(), problem.clone().into());
            let requirement = |role: &Role| SecurityRequirement::new("token", [role.as_ref()]);
            operation.security =
                policy.permission.map(|it| it.roles().iter().map(requirement).collect());
            if policy.permission.is_some() && !method.is_safe() {
                operation.parameters.get_or_insert_default().push(key.clone().into());
            }
        }
        document.merge(part);
    }
    document
}

pub(super) fn operations(
    document: &mut openapi::OpenApi,
) -> impl Iterator<Item = (Method, &str, &mut Operation)> {
    document.paths.paths.iter_mut().flat_map(|(path, item)| {
        let methods = [Method::GET, Method::PUT, Method::POST, Method::PATCH, Method::DELETE];
        let slots =
            [&mut item.get, &mut item.put, &mut item.post, &mut item.patch, &mut item.delete];
        methods
            .into_iter()
            .zip(slots)
            .filter_map(|(method, slot)| Some((method, path.as_str(), slot.as_mut()?)))
    })
}

pub(super) fn query_parameters(operation: &Operation) -> Vec<String> {
    let names = operation.parameters.iter().flatten().filter_map(|parameter| match parameter {
        RefOr::T(it) if it.parameter_in == ParameterIn::Query => Some(it.name.clone()),
        _ => None,
    });
    names.collect()
}
