//! The rows and columns of a cloud, or of the elements of one of its array attributes.

use floe_graph_core::base::types::Type;
use floe_graph_core::geometry::field::Lattice;
use floe_graph_core::program::{Arrays, Cloud};

use crate::editor::values;

#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    pub cloud: &'a Cloud,
    elements: Option<&'a Arrays>,
}

/// The ids, or one component of an attribute.
pub struct Column<'a> {
    pub name: String,
    pub ty: Type,
    cells: Cells<'a>,
}

enum Cells<'a> {
    Ids(Sheet<'a>),
    Indices(&'a Arrays),
    /// Which voxel along an axis.
    Places(&'a Lattice, usize),
    Component(usize, &'a [u32]),
    /// They sort and compare by their lengths.
    Arrays(&'a Arrays),
}

impl<'a> Sheet<'a> {
    /// That of the particles, unless `array` names an array attribute.
    pub fn new(cloud: &'a Cloud, array: Option<&str>) -> Self {
        Self { cloud, elements: array.and_then(|name| cloud.arrays(name)) }
    }

    pub fn rows(self) -> usize {
        self.elements.map_or(self.cloud.len(), Arrays::elements)
    }

    /// The id of a row's particle.
    pub fn id(self, row: usize) -> u64 {
        self.cloud.ids()[self.elements.map_or(row, |arrays| arrays.row_of(row))]
    }

    /// The rows of the particle with this id.
    pub fn rows_of(self, id: u64) -> std::ops::Range<usize> {
        let rows = |row| self.elements.map_or(row..row + 1, |arrays| arrays.range(row));
        self.cloud.row_of(id).map_or(0..0, rows)
    }

    /// Named as in a CSV file. Arrays of the same lengths stand side by side.
    pub fn columns(self) -> Vec<Column<'a>> {
        let Self { cloud, elements } = self;
        let column = |name: &str, ty, cells| Column { name: name.into(), ty, cells };
        let mut columns = vec![column("id", Type::Integer, Cells::Ids(self))];
        let Some(elements) = elements else {
            if let Some(lattice) = cloud.lattice() {
                let names = ["voxel.x", "voxel.y", "voxel.z"].into_iter().take(lattice.axes());
                let place =
                    |(axis, name)| column(name, Type::Integer, Cells::Places(lattice, axis));
                columns.extend(names.enumerate().map(place));
            }
            for of in cloud.attributes() {
                columns.extend(parts(&of.name, of.ty, |part| cloud.column(of.first_column + part)));
            }
            let arrays = cloud.array_attributes();
            columns.extend(arrays.map(|(name, of)| column(name, of.ty(), Cells::Arrays(of))));
            return columns;
        };
        columns.push(column("index", Type::Integer, Cells::Indices(elements)));
        for (name, of) in cloud.array_attributes().filter(|it| it.1.offsets() == elements.offsets())
        {
            columns.extend(parts(name, of.ty(), |part| of.column(part)));
        }
        columns
    }
}

fn parts<'a>(
    name: &'a str,
    ty: Type,
    words: impl Fn(usize) -> &'a [u32],
) -> impl Iterator<Item = Column<'a>> {
    ty.components().iter().enumerate().map(move |(index, suffix)| Column {
        name: if suffix.is_empty() { name.into() } else { format!("{name}.{suffix}") },
        ty,
        cells: Cells::Component(index, words(index)),
    })
}

impl Column<'_> {
    pub fn holds_arrays(&self) -> bool {
        matches!(self.cells, Cells::Arrays(_))
    }

    pub fn number(&self, row: usize) -> f64 {
        match self.cells {
            Cells::Ids(sheet) => sheet.id(row) as f64,
            Cells::Indices(of) => (row - of.range(of.row_of(row)).start) as f64,
            Cells::Places(lattice, axis) => lattice.place(row)[axis] as f64,
            Cells::Component(index, cells) => values::number(self.ty, index, cells[row]),
            Cells::Arrays(of) => of.range(row).len() as f64,
        }
    }

    pub fn text(&self, row: usize) -> String {
        match self.cells {
            Cells::Ids(sheet) => sheet.id(row).to_string(),
            Cells::Indices(_) | Cells::Places(..) => self.number(row).to_string(),
            Cells::Component(index, cells) => values::component_text(self.ty, index, cells[row], 5),
            Cells::Arrays(of) => values::list_text(
                of.values(row),
                if self.ty.components().len() > 1 { 1 } else { 4 },
            ),
        }
    }

    /// What a typed number would be in this column, so that `size = 0.1` finds 0.1.
    pub fn stored(&self, number: f64) -> f64 {
        match self.cells {
            Cells::Component(index, _) if self.ty.is_float(index) => f64::from(number as f32),
            _ => number,
        }
    }
}
