//! A table of one cloud's attributes, or of the elements of its arrays. Sorting and filtering have
//! a thread of their own, and only the cells in view are drawn, so the number of rows does not matter.

mod query;
mod sheet;
mod table;

use std::sync::Arc;

use eframe::egui::{ComboBox, Context, TextEdit, Ui};

use super::background::Background;
use super::player::{Particle, Snapshot};
use super::{theme, widgets};
use query::Query;
use sheet::Sheet;
use table::{Click, Table};

#[derive(Clone)]
struct Question {
    shown: Arc<Snapshot>,
    cloud: usize,
    array: Option<String>,
    query: Query,
}

impl Question {
    fn sheet(&self) -> Sheet<'_> {
        Sheet::new(&self.shown.state.clouds()[self.cloud], self.array.as_deref())
    }
}

impl PartialEq for Question {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shown, &other.shown)
            && (self.cloud, &self.array, &self.query) == (other.cloud, &other.array, &other.query)
    }
}

type Answer = (Question, Result<Vec<u32>, query::BadFilter>);

pub struct Spreadsheet {
    cloud: usize,
    /// The attribute whose elements are the rows, if the particles are not.
    array: Option<String>,
    query: Query,
    table: Table,
    sorter: Background<Question, Answer>,
    asked: Option<Question>,
    answer: Option<Answer>,
    /// The traced particle that the table was last scrolled to.
    followed: Option<Particle>,
    shown_array: Option<String>,
}

impl Spreadsheet {
    pub fn new(ctx: &Context) -> Self {
        let sorter = Background::spawn(ctx, |question: Question, errand| {
            let rows = question.query.rows(question.sheet());
            errand.tell((question, rows));
        });
        let (query, table) = Default::default();
        Self {
            cloud: 0,
            array: None,
            query,
            table,
            sorter,
            asked: None,
            answer: None,
            followed: None,
            shown_array: None,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.sorter.is_busy()
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        shown: Option<&Arc<Snapshot>>,
        traced: &mut Option<Particle>,
    ) {
        let names: Vec<&str> =
            shown.iter().flat_map(|s| s.state.clouds()).map(|cloud| cloud.name()).collect();
        let Some(shown) = shown.filter(|_| !names.is_empty()) else {
            return widgets::placeholder(ui, "The graph has no cloud.");
        };
        let newly_traced = traced.clone().filter(|_| *traced != self.followed);
        let its_cloud =
            newly_traced.as_ref().and_then(|p| names.iter().position(|&n| n == p.cloud));
        self.cloud = its_cloud.unwrap_or(self.cloud).min(names.len() - 1);
        self.ask(shown);

        // Sorted rows belong to the snapshot that they were sorted from, which may be a little old.
        let answer = self.answer.take();
        let array = self.array.clone();
        let (sheet, rows) = match &answer {
            Some((asked, Ok(rows))) => (asked.sheet(), Some(&rows[..])),
            _ => (Sheet::new(&shown.state.clouds()[self.cloud], array.as_deref()), None),
        };
        self.controls(ui, &names, sheet, rows.map(<[u32]>::len));
        if let Some((_, Err(error))) = &answer {
            widgets::toolbar(ui, |ui| ui.colored_label(theme::WARNING, widgets::sentence(error)));
        }
        let particle = traced.as_ref().filter(|particle| particle.cloud == sheet.cloud.name());
        let marked = particle.map_or(0..0, |particle| sheet.rows_of(particle.id));
        if !marked.is_empty() && (newly_traced.is_some() || array != self.shown_array) {
            let is_marked = |&row: &u32| marked.contains(&(row as usize));
            self.table
                .scroll_to(rows.map_or(Some(marked.start), |rows| rows.iter().position(is_marked)));
        }
        self.shown_array = array;
        let columns = sheet.columns();
        let count = rows.map_or(sheet.rows(), <[u32]>::len);
        let row_at = |line: usize| rows.map_or(line, |rows| rows[line] as usize);
        match self.table.show(ui, &columns, count, &row_at, &self.query.sort, marked) {
            Some(Click::Row(row)) => {
                *traced = Some(Particle { cloud: sheet.cloud.name().into(), id: sheet.id(row) })
            }
            Some(Click::Heading(name)) => {
                self.query.sort = match self.query.sort.take().filter(|(old, _)| *old == name) {
                    None => Some((name, false)),
                    Some((_, descending)) => (!descending).then_some((name, true)),
                };
            }
            None => {}
        }
        self.followed.clone_from(traced);
        self.answer = answer;
        self.ask(shown);
    }

    fn ask(&mut self, shown: &Arc<Snapshot>) {
        self.answer = std::iter::from_fn(|| self.sorter.answer()).last().or(self.answer.take());
        let question = Question {
            shown: shown.clone(),
            cloud: self.cloud,
            array: self.array.clone(),
            query: self.query.clone(),
        };
        if self.query.is_plain() {
            (self.asked, self.answer) = (None, None);
        } else if self.asked.as_ref() != Some(&question) {
            self.sorter.ask(self.asked.insert(question).clone());
        }
    }

    fn controls(&mut self, ui: &mut Ui, clouds: &[&str], sheet: Sheet, matching: Option<usize>) {
        let all = sheet.rows();
        widgets::toolbar(ui, |ui| {
            if clouds.len() > 1 {
                ComboBox::from_id_salt("cloud").show_index(
                    ui,
                    &mut self.cloud,
                    clouds.len(),
                    |i| clouds[i],
                );
            }
            let arrays = Vec::from_iter(sheet.cloud.array_attributes().map(|(name, _)| name));
            if !arrays.is_empty() {
                let title = |array: Option<&str>| {
                    array.map_or("Particles".into(), |name| format!("Elements of {name}"))
                };
                let chosen = self.array.as_deref().filter(|name| arrays.contains(name));
                let menu =
                    ComboBox::from_id_salt("rows").selected_text(title(chosen)).show_ui(ui, |ui| {
                        for array in [None].into_iter().chain(arrays.into_iter().map(Some)) {
                            ui.selectable_value(
                                &mut self.array,
                                array.map(String::from),
                                title(array),
                            );
                        }
                    });
                widgets::named(menu.response, "What the rows are");
            }
            let width = (ui.available_size_before_wrap().x - 140.0).clamp(80.0, 360.0);
            let field = TextEdit::singleline(&mut self.query.filter).desired_width(width);
            widgets::named(ui.add(field.hint_text("Filter, such as position.y < 0")), "Filter");
            ui.weak(match matching.filter(|&matching| matching != all) {
                Some(matching) => {
                    format!("{} of {}", widgets::grouped(matching), widgets::grouped(all))
                }
                None if sheet.cloud.is_field() && self.array.is_none() => {
                    widgets::counted(all, "voxel")
                }
                None => widgets::counted(all, "row"),
            });
        });
    }
}
