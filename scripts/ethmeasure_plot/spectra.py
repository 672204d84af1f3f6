"""A group's level statistics beside those of random matrices."""

from __future__ import annotations

from collections.abc import Iterator

from matplotlib.axes import Axes

from .data import Group, Results, Row, parse_column
from .style import DATA_COLOR, ENSEMBLES, Drawing, create_panels, mark_empty, set_log_scale

WARNING_NOTES = {
    "degenerate": "degenerate levels",
    "unresolved": "a symmetry is unresolved",
    "weak_symmetry": "a symmetry is broken weakly",
    "inaccurate": "inaccurate eigenvectors",
}


def format_title(group: Group) -> str:
    notes = [f"{group.run_count} samples"] if group.run_count > 1 else []
    notes += [note for warning, note in WARNING_NOTES.items() if group.has_warning(warning)]
    return group.title + (f" ({', '.join(notes)})" if notes else "")


def draw_curve(axes: Axes, rows: list[Row], x_label: str, y_label: str) -> None:
    axes.set(xlabel=x_label, ylabel=y_label)
    if not rows:
        mark_empty(axes, "too few levels")
        return
    x = parse_column(rows, "x")
    for name, (color, dashes) in ENSEMBLES.items():
        if rows[0][name]:
            axes.plot(x, parse_column(rows, name), color=color, linestyle=dashes, label=name)
    errors = parse_column(rows, "error") if any(row["error"] for row in rows) else None
    axes.errorbar(
        x, parse_column(rows, "mean"), errors, fmt="o", ms=2.5, lw=0.7, color=DATA_COLOR, zorder=3
    )


def draw_levels(results: Results, group: Group) -> Iterator[Drawing]:
    if not results.get_curve(group, "gap_ratio"):
        return
    figure, axes = create_panels(2, 2, format_title(group))
    curves = [
        ("density_of_states", r"$(E - E_{\min}) / (E_{\max} - E_{\min})$", "density of states"),
        ("gap_ratio", "gap ratio $r$", "$P(r)$"),
        ("spacing", "unfolded spacing $s$", "$P(s)$"),
        ("number_variance", r"length $\ell$", r"number variance $\Sigma^2(\ell)$"),
    ]
    for panel, (name, x_label, y_label) in zip(axes, curves):
        draw_curve(panel, results.get_curve(group, name), x_label, y_label)
        panel.set_xlim(left=0)
        panel.set_ylim(bottom=0)
    axes[2 if results.get_curve(group, "spacing") else 1].legend()
    if variances := results.get_curve(group, "number_variance"):
        # Poisson's straight line would flatten everything else.
        axes[3].set_ylim(
            top=1.5 * max(parse_column(variances, "mean") + parse_column(variances, "GOE"))
        )
    yield "levels", figure


def draw_form_factor(results: Results, group: Group) -> Iterator[Drawing]:
    if rows := results.get_curve(group, "form_factor"):
        figure, (axes,) = create_panels(1, 1, format_title(group))
        draw_curve(axes, rows, r"time $\tau = t / t_\mathrm{H}$", r"form factor $K(\tau)$")
        axes.set_xscale("log")
        axes.tick_params(axis="x", which="minor", labelbottom=False)
        set_log_scale(axes)
        axes.legend(loc="lower right")
        yield "form-factor", figure
