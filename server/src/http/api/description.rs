//! Builds the OpenAPI document from the routes as they are declared.

use axum::http::{Method, StatusCode};
use testledger_api::Problem;
use utoipa::openapi::path::{Operation, Parameter, ParameterIn};
use utoipa::openapi::request_body::RequestBody;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{
    ArrayBuilder, Components, Content, HttpMethod, Info, KnownFormat, ObjectBuilder, OpenApi, Paths, Ref, RefOr,
    Required, ResponseBuilder, Schema, SchemaFormat, Server, Type,
};
use utoipa::{IntoParams, PartialSchema, ToSchema};

use super::{Need, Route};

const JSON: &str = "application/json";
const SECURITY_SCHEME: &str = "token";

/// One operation, and the schemas that it refers to.
#[derive(Clone)]
pub struct Description {
    operation: Operation,
    schemas: Vec<(String, RefOr<Schema>)>,
}

impl Description {
    pub fn new(summary: &str) -> Self {
        let mut description = Self { operation: Operation::new(), schemas: Vec::new() };
        description.operation.summary = Some(summary.into());
        let problem = Content::new(Some(description.refer::<Problem>()));
        let refusal = ResponseBuilder::new().description("A refusal").content(super::error::MEDIA_TYPE, problem);
        description.operation.responses.responses.insert("default".into(), refusal.into());
        description
    }

    pub(super) fn summary(&self) -> &str {
        self.operation.summary.as_deref().unwrap_or_default()
    }

    pub fn query<T: IntoParams>(&mut self) -> &mut Self {
        for mut parameter in T::into_params(|| Some(ParameterIn::Query)) {
            // utoipa takes a list for required, though one that is left out is empty.
            if matches!(parameter.schema, Some(RefOr::T(Schema::Array(_)))) {
                parameter.required = Required::False;
            }
            self.add_parameter(parameter);
        }
        self
    }

    pub fn json_body<T: ToSchema>(&mut self) -> &mut Self {
        let content = Content::new(Some(self.refer::<T>()));
        self.operation.request_body.get_or_insert_with(required_body).content.insert(JSON.into(), content);
        self
    }

    pub fn file_body(&mut self, media_types: &[&str]) -> &mut Self {
        let body = self.operation.request_body.get_or_insert_with(required_body);
        body.content.extend(media_types.iter().map(|media_type| (media_type.to_string(), file())));
        self
    }

    pub fn answer(&mut self, status: StatusCode, meaning: &str) -> &mut Self {
        self.add_answer(status, ResponseBuilder::new().description(meaning))
    }

    pub fn json_answer<T: ToSchema>(&mut self, status: StatusCode, meaning: &str) -> &mut Self {
        let content = Content::new(Some(self.refer::<T>()));
        self.add_answer(status, ResponseBuilder::new().description(meaning).content(JSON, content))
    }

    pub fn file_answer(&mut self) -> &mut Self {
        self.add_answer(StatusCode::OK, ResponseBuilder::new().description("The file").content("*/*", file()))
    }

    /// `Page<T>` is spelled out, since a component has one name for all its type arguments.
    pub(super) fn list_answer<T: ToSchema>(&mut self) {
        let page = ObjectBuilder::new()
            .property("items", ArrayBuilder::new().items(self.refer::<T>()))
            .property("next", Option::<String>::schema())
            .property("total", usize::schema())
            .property("note", Option::<String>::schema())
            .required("items")
            .required("total");
        let answer = ResponseBuilder::new().description("A page, whose `next` is the cursor of the page after it");
        self.add_answer(StatusCode::OK, answer.content(JSON, Content::new(Some(page))).content("text/csv", file()));
        let mut format = text_parameter("format", ParameterIn::Query, Required::False);
        format.description =
            Some("`csv` gives the items of all pages as a table, and `json-array` as one array.".into());
        self.add_parameter(format);
    }

    fn add_parameter(&mut self, parameter: Parameter) {
        let parameters = self.operation.parameters.get_or_insert_default();
        if parameters.iter().all(|known| known.name != parameter.name) {
            parameters.push(parameter);
        }
    }

    fn add_answer(&mut self, status: StatusCode, answer: ResponseBuilder) -> &mut Self {
        self.operation.responses.responses.insert(status.as_str().into(), answer.into());
        self
    }

    fn refer<T: ToSchema>(&mut self) -> RefOr<Schema> {
        T::schemas(&mut self.schemas);
        if std::any::type_name::<T>().contains('<') {
            return T::schema();
        }
        self.schemas.push((T::name().into(), T::schema()));
        Ref::from_schema_name(T::name()).into()
    }
}

fn required_body() -> RequestBody {
    RequestBody::builder().required(Some(Required::True)).build()
}

fn file() -> Content {
    let binary = Some(SchemaFormat::KnownFormat(KnownFormat::Binary));
    Content::new(Some(ObjectBuilder::new().schema_type(Type::String).format(binary)))
}

fn text_parameter(name: &str, place: ParameterIn, required: Required) -> Parameter {
    Parameter::builder().name(name).parameter_in(place).required(required).schema(Some(String::schema())).build()
}

pub(super) fn document(routes: &[Route], path_prefix: &str) -> OpenApi {
    let (mut paths, mut components) = (Paths::new(), Components::new());
    components.add_security_scheme(SECURITY_SCHEME, SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    for Route { method, path, need, description, .. } in routes {
        let mut description = description.clone();
        for name in path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')) {
            description.add_parameter(text_parameter(name, ParameterIn::Path, Required::True));
        }
        let Description { mut operation, schemas } = description;
        components.schemas.extend(schemas);
        operation.operation_id = Some(operation_id(method, path));
        let requirements =
            need.scopes().iter().map(|scope| SecurityRequirement::new(SECURITY_SCHEME, [scope.as_str()]));
        operation.security = (*need != Need::Nothing).then(|| requirements.collect());
        let method = match *method {
            Method::POST => HttpMethod::Post,
            Method::PUT => HttpMethod::Put,
            Method::DELETE => HttpMethod::Delete,
            _ => HttpMethod::Get,
        };
        paths.add_path_operation(path, vec![method], operation);
    }
    let mut document = OpenApi::new(Info::new("testledger", env!("CARGO_PKG_VERSION")), paths);
    document.components = Some(components);
    document.servers = (!path_prefix.is_empty()).then(|| vec![Server::new(path_prefix)]);
    document
}

/// `get_project_tests_test` for `GET /api/v1/projects/{project}/tests/{test}`.
fn operation_id(method: &Method, path: &str) -> String {
    let path = path.trim_start_matches("/api/v1").replace("/projects/", "/");
    let words = path.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(method.as_str().to_lowercase(), |id, word| format!("{id}_{word}"))
}
