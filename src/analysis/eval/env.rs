//! What an evaluator learns from outside the part in hand.

use std::path::Path;
use std::sync::Arc;

use super::Watcher;
use crate::analysis::template::TemplateFile;
use crate::analysis::uses::BuiltIn;
use crate::diagnostic::{FilePath, Span};
use crate::functions::Files;
use crate::module::Module;
use crate::schema::Provider;
use crate::syntax::Name;
use crate::types::{ObjectType, Type, Value};

/// What a reference to a node yields. Only resources and module calls can have several instances.
#[derive(Clone, Debug)]
pub struct NodeValue {
    pub value: Value,
    /// The value of its `count` or `for_each`, if that is valid and the instances are not spelt out in `value`.
    pub repeated_by: Option<Value>,
}

impl From<Value> for NodeValue {
    fn from(value: Value) -> Self {
        Self { value, repeated_by: None }
    }
}

impl Default for NodeValue {
    fn default() -> Self {
        Value::ANY.into()
    }
}

pub trait Env: Files {
    /// Whether it stands for any inputs, and not for one instance of the module. Then code that may run is judged too.
    fn is_general(&self) -> bool;

    /// Whether unknowns get symbols.
    fn names_unknowns(&self) -> bool {
        false
    }

    /// Whether the rules for a root's outputs apply.
    fn is_root(&self) -> bool;

    /// A node, by its number. Of a module call, no more than `output` is needed.
    fn read(&self, node: usize, output: Option<&Name>) -> NodeValue;

    fn built_in(&self, name: BuiltIn) -> Value;

    fn template(&self, path: &Path) -> Option<Arc<TemplateFile>>;

    /// The provider that an object type is from, if the user's version of it may have more attributes.
    fn uncertain_source(&self, object: &Arc<ObjectType>) -> Option<Arc<Provider>>;

    /// The module, for questions that are not about the nodes that the part reads.
    fn whole_module(&self) -> &Module;

    /// Whether rendering a template with such variables may still show anything.
    fn wants_rendered(&self, template: &TemplateFile, variables: &Type) -> bool;

    fn note_rendered(&self, template: &TemplateFile, variables: &Type);

    /// Is told the value of each expression.
    fn observe(&self, _path: &FilePath, _span: Span, _value: &Value) {}

    /// Only where the values of an instance are to be shown in an editor.
    fn watcher(&self) -> Option<&dyn Watcher> {
        None
    }

    /// The file that has been read and holds exactly this text.
    fn file_with(&self, _text: &Name) -> Option<FilePath> {
        None
    }

    /// Gives the parts of a value their origins, if the text that it was decoded from is that of a file.
    fn decoded_from(&self, _text: &Name, value: Value) -> Value {
        value
    }
}
