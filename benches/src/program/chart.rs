//! SVG bar charts.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use plotters::prelude::*;

const FINE: RGBColor = RGBColor(60, 120, 180);
const ALARMING: RGBColor = RGBColor(200, 60, 50);
const BAND: RGBColor = RGBColor(232, 232, 232);

pub struct Bar {
    pub name: String,
    pub value: f64,
    pub is_alarming: bool,
}

/// Writes a chart of the bars, the first on top, over a grey band.
pub fn write(path: &Path, bars: &[Bar], band: Range<f64>, caption: &str) -> Result<()> {
    let rows = bars.len().max(1) as f64;
    let values = || bars.iter().map(|bar| bar.value);
    let reach = 1.1 * values().fold(band.start, f64::min)..1.1 * values().fold(band.end.max(1.0), f64::max);
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (860, 80 + 24 * bars.len() as u32)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(15)
            .margin_left(280)
            .x_label_area_size(45)
            .build_cartesian_2d(reach, 0.0..rows)?;
        chart.draw_series([Rectangle::new([(band.start, 0.0), (band.end, rows)], BAND.filled())])?;
        let font = ("sans-serif", 16);
        chart.configure_mesh().disable_mesh().label_style(font).x_desc(caption).draw()?;
        for (index, bar) in bars.iter().enumerate() {
            let top = rows - index as f64 - 0.2;
            let colour = if bar.is_alarming { ALARMING } else { FINE };
            chart.draw_series([Rectangle::new([(0.0, top), (bar.value, top - 0.6)], colour.filled())])?;
            let (_, y) = chart.backend_coord(&(0.0, top));
            area.draw(&Text::new(bar.name.as_str(), (15, y), font.into_font().color(&colour)))?;
        }
        area.present()?;
    }
    std::fs::write(path, svg).with_context(|| format!("cannot write {}", path.display()))
}
