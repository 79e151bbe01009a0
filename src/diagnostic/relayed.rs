//! Findings about templates. Each belongs to the call that renders one: comments silence it there, and contexts and
//! fixes know it by that place. Only where it is shown does it move to the template's own lines.

use super::{Diagnostic, Location, Related};

const MISTAKE: &str = "in the template";
const USE: &str = "the template uses it here";

impl Diagnostic {
    /// Says that the mistake lies in the template.
    pub fn lying_in_template(self, place: Location) -> Self {
        self.with_related(place, MISTAKE)
    }

    /// Says where the template needs what the call lacks.
    pub fn needed_in_template(self, place: Location) -> Self {
        self.with_related(place, USE)
    }

    /// Where the mistake lies, if that is in a template.
    pub fn place_in_template(&self) -> Option<&Location> {
        self.related.iter().find(|related| related.message == MISTAKE).map(|related| &related.location)
    }

    /// All that it concerns in a template.
    pub fn places_in_template(&self) -> impl Iterator<Item = &Location> {
        self.related.iter().filter(|related| is_of_template(related)).map(|related| &related.location)
    }

    /// The same at one of those places, pointing back at the call.
    pub fn moved_to(&self, place: &Location) -> Self {
        let call = Related { location: self.location.clone(), message: "the template is rendered here".to_owned() };
        let others = self.related.iter().filter(|related| !is_of_template(related)).cloned();
        Self { location: place.clone(), related: std::iter::once(call).chain(others).collect(), ..self.clone() }
    }
}

fn is_of_template(related: &Related) -> bool {
    [MISTAKE, USE].contains(&related.message.as_str())
}
