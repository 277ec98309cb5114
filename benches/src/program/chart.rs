//! Changes against a baseline, as an SVG bar chart.

use anyhow::Result;
use plotters::prelude::*;

use crate::track::Change;

const FINE: RGBColor = RGBColor(60, 120, 180);
const REGRESSED: RGBColor = RGBColor(200, 60, 50);
const NOISE: RGBColor = RGBColor(232, 232, 232);

/// One bar per change, the first on top, over a grey band of `noise` percent to either side.
pub fn draw(changes: &[Change], noise: f64) -> Result<String> {
    let rows = changes.len() as f64;
    let reach = 1.2 * changes.iter().map(|change| change.percent().abs()).fold(noise.max(1.0), f64::max);
    let mut svg = String::new();
    {
        let area =
            SVGBackend::with_string(&mut svg, (860, 80 + 24 * changes.len() as u32)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(15)
            .margin_left(280)
            .x_label_area_size(45)
            .build_cartesian_2d(-reach..reach, 0.0..rows)?;
        chart.draw_series([Rectangle::new([(-noise, 0.0), (noise, rows)], NOISE.filled())])?;
        let font = ("sans-serif", 16);
        chart.configure_mesh().disable_mesh().label_style(font).x_desc("change in time, %").draw()?;
        for (index, change) in changes.iter().enumerate() {
            let top = rows - index as f64 - 0.2;
            let colour = if change.is_regression() { REGRESSED } else { FINE };
            chart.draw_series([Rectangle::new(
                [(0.0, top), (change.percent(), top - 0.6)],
                colour.filled(),
            )])?;
            let (_, y) = chart.backend_coord(&(0.0, top));
            area.draw(&Text::new(change.name.as_str(), (15, y), font.into_font().color(&colour)))?;
        }
        area.present()?;
    }
    Ok(svg)
}
