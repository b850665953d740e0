//! What the journal of a tile review holds. This is a stored format.

use serde::{Deserialize, Serialize};

use super::declared::{Category, Declared, Severity};
use crate::base::Digest;
use crate::engine::{Reviewer, Usage};
use crate::page::geometry::Rect;

use super::subject::Subject;

pub const FORMAT: &str = "assize-page-journal/v2";
/// It is unsigned and lacks `Captured` and `Declared`, which the first command to open it adds.
pub const FIRST_FORMAT: &str = "assize-page-journal/v1";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// The pack as it was found, whenever that differs from the last time.
    Captured {
        format: String,
        subject: Box<Subject>,
    },
    /// All that stands declared, whenever that changes.
    Declared(Declared),
    /// Reviewers are about to be asked.
    Opened {
        format: String,
        /// Of the tiles, the checks' findings and the gaps.
        capture: Digest,
        /// Makes the assignments' ids, and with them the viewing codes, this pack's own.
        salt: String,
    },
    /// This name hands out the work, and so reviews nothing.
    Coordinator(String),
    PassedOver {
        model: String,
        reason: String,
    },
    /// What an earlier run found about the same pixels.
    Reused(Remembered),
    Assigned(Task),
    Answered {
        assignment: String,
        usage: Usage,
        looks: Vec<TileReport>,
        /// Those that came with a wrong viewing code. They count for nothing.
        misread: Vec<TileReport>,
    },
    Failed {
        assignment: String,
        reason: String,
        usage: Usage,
    },
    /// A signed statement.
    Waived(String),
    /// The signed statements that the repository holds for this page of its site, whenever they change.
    SiteWaivers(Vec<String>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Remembered {
    pub looks: Vec<TileReport>,
    pub defects: Vec<Defect>,
    pub waivers: Vec<String>,
}

/// A serious finding that stands on these pixels in any pack, though no report there holds it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Defect {
    pub pixels: Digest,
    pub by: Option<String>,
    #[serde(flatten)]
    pub finding: Observation,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Seat {
    /// Reviews tiles, and rules on what the first pass found in them.
    Tiles,
    /// Rules on another reviewer's serious findings. It covers no tile.
    SecondLook,
}

impl Seat {
    pub const ALL: [Self; 2] = [Self::Tiles, Self::SecondLook];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tiles => "tiles",
            Self::SecondLook => "second-look",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: String,
    pub seat: Seat,
    /// From 1. A later one follows a misread code.
    pub attempt: u8,
    pub tiles: Vec<Asked>,
}

/// One tile of a task, and the keys of the points on which its reviewer must rule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    pub tile: String,
    pub pixels: Digest,
    pub points: Vec<Digest>,
}

/// One reviewer's report on one tile.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TileReport {
    /// When the pack was made in which the tile had this name.
    pub pack: String,
    pub tile: String,
    pub pixels: Digest,
    pub seat: Seat,
    pub reviewer: Reviewer,
    pub findings: Vec<Observation>,
    pub rulings: Vec<Ruling>,
    /// It was too large for one image, and was shown in several.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_parts: bool,
}

/// A reviewer's own finding.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub key: Digest,
    pub severity: Severity,
    pub category: Category,
    pub observation: String,
    pub recommendation: Option<String>,
    /// In the tile.
    pub rect: Option<Rect>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub point: Digest,
    pub is_defect: bool,
    pub reason: String,
}
