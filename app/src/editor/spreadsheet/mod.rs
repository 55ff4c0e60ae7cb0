//! A table of one cloud's attributes. Sorting and filtering have a thread of their own, and only
//! the cells in view are drawn, so the number of rows does not matter.

mod query;
mod table;

use std::sync::Arc;

use eframe::egui::{ComboBox, Context, TextEdit, Ui};

use super::background::Background;
use super::player::{Particle, Snapshot};
use super::{theme, widgets};
use query::{Column, Query};
use table::{Click, Table};

#[derive(Clone)]
struct Question {
    shown: Arc<Snapshot>,
    cloud: usize,
    query: Query,
}

impl PartialEq for Question {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shown, &other.shown)
            && (self.cloud, &self.query) == (other.cloud, &other.query)
    }
}

type Answer = (Question, Result<Vec<u32>, query::BadFilter>);

pub struct Spreadsheet {
    cloud: usize,
    query: Query,
    table: Table,
    sorter: Background<Question, Answer>,
    asked: Option<Question>,
    answer: Option<Answer>,
    /// The traced particle that the table was last scrolled to.
    followed: Option<Particle>,
}

impl Spreadsheet {
    pub fn new(ctx: &Context) -> Self {
        let sorter = Background::spawn(ctx, |question: Question, errand| {
            let rows = question.query.rows(&question.shown.state.clouds()[question.cloud]);
            errand.tell((question, rows));
        });
        let (query, table) = Default::default();
        Self { cloud: 0, query, table, sorter, asked: None, answer: None, followed: None }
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
        let (snapshot, cloud, rows) = match &answer {
            Some((asked, Ok(rows))) => (&asked.shown, asked.cloud, Some(&rows[..])),
            _ => (shown, self.cloud, None),
        };
        let cloud = &snapshot.state.clouds()[cloud];
        self.controls(ui, &names, rows.map(<[u32]>::len), cloud.len());
        if let Some((_, Err(error))) = &answer {
            widgets::toolbar(ui, |ui| ui.colored_label(theme::WARNING, widgets::sentence(error)));
        }
        let traced_row =
            traced.as_ref().filter(|p| p.cloud == cloud.name()).and_then(|p| cloud.row_of(p.id));
        if let Some(row) = traced_row.filter(|_| newly_traced.is_some()) {
            self.table.scroll_to(
                rows.map_or(Some(row), |rows| rows.iter().position(|&r| r as usize == row)),
            );
        }
        let columns = Column::all(cloud);
        let count = rows.map_or(cloud.len(), <[u32]>::len);
        let row_at = |line: usize| rows.map_or(line, |rows| rows[line] as usize);
        match self.table.show(ui, &columns, count, &row_at, &self.query.sort, traced_row) {
            Some(Click::Row(row)) => {
                *traced = Some(Particle { cloud: cloud.name().into(), id: cloud.ids()[row] })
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
        let question =
            Question { shown: shown.clone(), cloud: self.cloud, query: self.query.clone() };
        if self.query.is_plain() {
            (self.asked, self.answer) = (None, None);
        } else if self.asked.as_ref() != Some(&question) {
            self.sorter.ask(self.asked.insert(question).clone());
        }
    }

    fn controls(&mut self, ui: &mut Ui, clouds: &[&str], matching: Option<usize>, all: usize) {
        widgets::toolbar(ui, |ui| {
            if clouds.len() > 1 {
                ComboBox::from_id_salt("cloud").show_index(
                    ui,
                    &mut self.cloud,
                    clouds.len(),
                    |i| clouds[i],
                );
            }
            let width = (ui.available_size_before_wrap().x - 140.0).clamp(80.0, 360.0);
            let field = TextEdit::singleline(&mut self.query.filter).desired_width(width);
            widgets::named(ui.add(field.hint_text("Filter, such as position.y < 0")), "Filter");
            ui.weak(match matching.filter(|&matching| matching != all) {
                Some(matching) => {
                    format!("{} of {}", widgets::grouped(matching), widgets::grouped(all))
                }
                None => widgets::counted(all, "row"),
            });
        });
    }
}
