//! A list or a map that reaches a variable as a string of JSON, as tf-controller passes another module's outputs.
//! See <https://github.com/flux-iac/tofu-controller/issues/1481>.

use std::sync::Arc;

use crate::analysis::{Analysis, Cause};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::rewrite::{Confidence, Site};
use crate::rules::{Review, literal, remedy, variables};
use crate::syntax::{FileKind, SourceFile};
use crate::types::{self, Type};

/// tf-controller writes the type of each such output under this suffix.
const TYPE_SUFFIX: &str = "__type";

pub fn check(review: &mut Review<'_>) {
    review.findings.retain_mut(|finding| {
        let Some(site) = Site::of(review.analysis, &finding.diagnostic.location.path) else { return true };
        match &finding.cause {
            _ if site.file.kind != FileKind::Values => true,
            Cause::UndeclaredValue { attribute, .. } => !is_type_key(site, *attribute),
            Cause::Mismatch { culprit, culprit_wanted, .. } => {
                explain(review.analysis, site, *culprit, culprit_wanted, &mut finding.diagnostic);
                true
            }
            _ => true,
        }
    });
}

fn is_type_key(site: Site<'_>, attribute: Span) -> bool {
    let name = site.attribute_around(attribute).and_then(|attribute| attribute.name.name.strip_suffix(TYPE_SUFFIX));
    name.is_some_and(|name| {
        site.analysis.interface.variables.contains_key(name) || site.file.body.attribute(name).is_some()
    })
}

fn is_generated(file: &SourceFile, variable: &str) -> bool {
    let has_its_name = file.path.file_name().is_some_and(|name| name == "generated.auto.tfvars.json");
    has_its_name || (file.is_json && file.body.attribute(&format!("{variable}{TYPE_SUFFIX}")).is_some())
}

fn explain(
    analysis: &Arc<Analysis>,
    site: Site<'_>,
    culprit: Span,
    wanted: &Type,
    diagnostic: &mut Diagnostic,
) -> Option<()> {
    let (string, attribute) = (site.expr(culprit)?, site.attribute_around(culprit)?);
    let decoded = literal::decode_collection(string.as_string().filter(|_| !wanted.is_primitive())?)?;
    let (variable, is_whole) = (&attribute.name.name, attribute.value.span == culprit);
    let subject = if is_whole { format!("`{variable}`") } else { format!("a part of `{variable}`") };
    diagnostic.code = Code::JsonString;
    diagnostic.summary = format!("{subject} is JSON inside a string, but {} is wanted", wanted.describe());

    if is_generated(site.file, variable) {
        diagnostic.detail = format!(
            "tf-controller writes another module's list or map output into this file as a JSON string, beside a \
             `{variable}{TYPE_SUFFIX}` key, and Terraform does not decode it. The file is written afresh on each run, \
             so change the module: accept a string, and `jsondecode` it."
        );
        let variable = is_whole.then(|| variable.clone());
        diagnostic.remedy = remedy(analysis, &diagnostic.location, move |site| {
            Some(vec![variables::decode_in_module(site.analysis, variable.as_ref()?)?])
        });
        return Some(());
    }
    diagnostic.detail = "Terraform does not decode a string in a file of values. Write the value itself.".into();
    let wanted = wanted.clone();
    diagnostic.remedy = remedy(analysis, &diagnostic.location, move |site| {
        let text = if site.file.is_json { literal::json(&decoded) } else { literal::hcl(&decoded) };
        let confidence = Confidence::certain_if(types::check(&decoded, &wanted).is_ok());
        Some(vec![site.rewrite().replace_verbatim(culprit, text).propose(confidence, "Decode the JSON in place")])
    });
    Some(())
}
