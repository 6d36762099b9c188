"""The gallery of ranked outcomes from many restarts."""

from dataclasses import replace
from typing import Any, NamedTuple

from asciikmeans.engine.objective import Objective
from asciikmeans.evaluation.baselines import get_baseline_job
from asciikmeans.evaluation.cluster_matching import SCIPY_IMPORT_JOB
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.figure import Figure
from asciikmeans.runs.changes import (
    RunChange,
    get_single_initialization_overrides,
    restart_with_settings,
)
from asciikmeans.runs.search.restarts import Outcome
from asciikmeans.text import format_count, format_number, format_percent
from asciikmeans.views.comparison import match_plot_clusters
from asciikmeans.views.plot_content import PlotContent
from asciikmeans.views.run_status import describe_job_status
from asciikmeans.views.step_panels import build_thumbnail, build_thumbnail_content
from asciikmeans.views.view import View, ViewContext
from asciikmeans.work import Job, Progress, Work

# Outcomes are merged if fewer points differ than this fraction of the mean cluster size.
_DUPLICATE_OUTCOME_THRESHOLD = 0.2
# Only this many top outcomes are checked for duplicates, so merging is no slower than the restarts.
_MAX_COMPARED_OUTCOMES = 30


class OutcomeCard(NamedTuple):
    """An outcome, merged with its near-duplicates, and the content of its thumbnail."""

    outcome: Outcome
    content: PlotContent


class GalleryView(View):
    """Thumbnails of outcomes, highlighted where they differ from the best. `position` is a rank."""

    name = "restarts"
    alt_text_prefix = "The outcomes of many restarts, ranked"
    key = "R"
    summary = "a gallery of restarts"
    scene_fields = ("step",)
    is_search = is_gallery = True

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self.dataset = self.run.get_dataset_at(context.position)
        self.config = self.run.get_config_at(context.position)
        self.tab_hint = "" if self.config.objective.is_maximized else "sort"
        self._survey_job = get_baseline_job(self.run, context.position)
        self._job = Job(self._build_cards())

    def __len__(self) -> int:
        return max(len(self.get_outcomes()), 1)

    def get_job(self, position: int) -> Job[list[OutcomeCard]]:
        return self._job

    def get_outcomes(self) -> list[Outcome]:
        return [card.outcome for card in self._job.result or []]

    def cycle_page(self, direction: int = 1) -> None:
        super().cycle_page(direction)
        self._job = Job(self._build_cards())

    def get_selected_run_change(self, position: int) -> RunChange | None:
        if not (outcomes := self.get_outcomes()):
            return None
        run, step_position = self.run, self.context.position
        changes = get_single_initialization_overrides(run, step_position, outcomes[position].seed)
        message = f"The initialization that ends as #{position + 1}."
        return restart_with_settings(run, step_position, message, changes, keep_points=True)

    def build_figure(self, position: int, display: DisplayOptions) -> Figure:
        cards, format_score = self._job.result or [], self._sort_objective.format_value
        panels = tuple(
            replace(
                build_thumbnail(content, display),
                title=f"#{rank}  {format_score(self._get_sort_score(outcome))}",
                score=format_count(outcome.starts, "restart"),
            )
            for rank, (outcome, content) in enumerate(cards, 1)
        )
        return Figure(
            title=display.title or self.dataset.name,
            subtitle=f"restarts with k={self.config.k}",
            position_label=self.format_position_label(position),
            panels=panels,
            selected_index=position,
            page_index=None,
            explanation=display.explanation
            or (self._explain_outcome(position) if cards else describe_job_status(self._job)),
        )

    def get_caption_variables(self, position: int) -> dict[str, str]:
        outcomes = self.get_outcomes()
        return {
            "k": str(self.config.k),
            "starts": str(sum(outcome.starts for outcome in outcomes)),
            "outcomes": str(len(outcomes)),
            "reached": str(outcomes[position].starts),
            "sse": format_number(outcomes[position].sse),
            "total_distance": format_number(outcomes[position].total_distance),
            "objective": format_number(
                self.config.objective.to_display_value(outcomes[position].objective)
            ),
            "best_sse": format_number(min(outcome.sse for outcome in outcomes)),
        }

    def get_scene_options(self) -> dict[str, Any]:
        return super().get_scene_options() | {"step": self.context.position}

    @property
    def _uses_alternate_sort(self) -> bool:
        """Whether the sort key is swapped between SSE and total distance, as on page 2."""
        return self.page_index % 2 == 1 and not self.config.objective.is_maximized

    @property
    def _sort_objective(self) -> Objective:
        if not self._uses_alternate_sort:
            return self.config.objective
        return Objective("total distance" if self.config.parameters.metric.is_squared else "SSE")

    def _get_sort_score(self, outcome: Outcome) -> float:
        if not self._uses_alternate_sort:
            return outcome.objective
        return outcome.total_distance if self.config.parameters.metric.is_squared else outcome.sse

    def _build_cards(self) -> Work[list[OutcomeCard]]:
        baseline = yield from self._survey_job.run_remaining()
        yield from SCIPY_IMPORT_JOB.run_remaining()
        cards: list[OutcomeCard] = []
        for outcome in (
            sorted(baseline.outcomes, key=self._get_sort_score)
            if self._uses_alternate_sort
            else baseline.outcomes
        ):
            yield Progress("comparing outcomes")
            content = build_thumbnail_content(self.dataset, outcome.final_state, self.config)
            if (duplicate_index := self._find_similar_card_index(content, cards)) is not None:
                starts = cards[duplicate_index].outcome.starts + outcome.starts
                cards[duplicate_index] = cards[duplicate_index]._replace(
                    outcome=replace(cards[duplicate_index].outcome, starts=starts)
                )
                continue
            if cards and (matching := match_plot_clusters(content, cards[0].content)):
                content = content._replace(
                    display_numbers=matching.label_mapping, differing_rows=matching.differing_rows
                )
            cards.append(OutcomeCard(outcome, content))
        return cards

    def _find_similar_card_index(
        self, content: PlotContent, cards: list[OutcomeCard]
    ) -> int | None:
        difference_threshold = _DUPLICATE_OUTCOME_THRESHOLD * len(content.dataset) / self.config.k
        for index, card in enumerate(cards[:_MAX_COMPARED_OUTCOMES]):
            matching = match_plot_clusters(content, card.content)
            if matching and len(matching.differing_rows) < difference_threshold:
                return index
        return None

    def _explain_outcome(self, position: int) -> Explanation:
        cards, name = self._job.result or [], self._sort_objective.name
        best, (outcome, content) = cards[0].outcome, cards[position]
        starts = sum(card.outcome.starts for card in cards)
        better, worse = (
            ("higher", "below") if self._sort_objective.is_maximized else ("lower", "above")
        )
        frequency_text = f"{outcome.starts} of them ended as #{position + 1}"
        if position == 0 or not self._get_sort_score(best):
            summary = f"{frequency_text}, or much like it. No other had a {better} {name}."
        else:
            excess = self._sort_objective.format_difference(
                self._get_sort_score(best), self._get_sort_score(outcome)
            )
            differing_percent = format_percent(
                len(content.differing_rows if content.differing_rows is not None else ())
                / len(content.dataset)
            )
            marked = "" if self.dataset.kind.is_pictorial else "the marked "
            summary = (
                f"{frequency_text}. Its {name} is {excess} {worse} #1's, "
                f"and {marked}{differing_percent} of its {self.dataset.kind.point_noun}s differ."
            )
        if outcome.final_state.degenerate_clusters:
            summary = f"{frequency_text}. A component has collapsed, so its {name} means little."
        return Explanation(f"{starts} restarts, {format_count(len(cards), 'outcome')}.", (summary,))
