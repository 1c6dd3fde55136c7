"""What the vergence scripts call to get their points and report their steps. Here y grows upward."""

from pymae.engine.context import Context
from pymae.errors import PymaeError
from pymae.registry import decorators as register
from pymae.vergence.fixation import Fixation, Score
from pymae.vergence.points import Points, draw_points
from pymae.vergence.rig import Rig


@register.function
def draw_clicks(count: int, context: Context) -> None:
    """Stand in for the operator: click on random points of the scene, in both eyes."""
    rig = Rig(context.network)
    rig.task.clicks = draw_points(rig.scene, context.network.seed, count).as_clicked()


@register.function
def draw_targets(count: int, context: Context) -> None:
    """Choose new random points to verge on."""
    rig = Rig(context.network)
    rig.task.test_on(draw_points(rig.scene, context.network.seed, count, avoiding=rig.task.clicks))


@register.function
def run_training(context: Context) -> None:
    """Run the architecture's training script on the clicks."""
    Rig(context.network).run_training()


@register.function
def run_recall(context: Context) -> None:
    """Run the architecture's recall script on the targets."""
    Rig(context.network).run_recall()


@register.function
def click_count(context: Context) -> int:
    return len(Rig(context.network).task.clicks)


@register.function
def click_x(index: int, context: Context) -> float:
    return float(_one_of(Rig(context.network).task.clicks, index).x[0])


@register.function
def click_y(index: int, context: Context) -> float:
    rig = Rig(context.network)
    return rig.right.flip(float(_one_of(rig.task.clicks, index).y[0]))


@register.function
def click_disparity(index: int, context: Context) -> float:
    return float(_one_of(Rig(context.network).task.clicks, index).disparity[0])


@register.function
def target_count(context: Context) -> int:
    return len(Rig(context.network).task.targets)


@register.function
def look_at_target(index: int, settling_steps: int, context: Context) -> None:
    """Aim the right eye at a target, put the left one at its starting disparity, and begin a record."""
    rig = Rig(context.network)
    task, target = rig.task, _one_of(rig.task.targets, index)
    if task.starts is not None:
        start = float(task.starts[index])
    elif task.fixations:
        last = task.fixations[-1]
        start = last.path[0 if last.is_unstable else -1]
    else:
        start = rig.disparity
    x, y = float(target.x[0]), float(target.y[0])
    rig.look_at(x, y, start)
    task.fixations.append(Fixation(x, y, settling_steps, [rig.disparity]))


@register.function
def record_step(context: Context) -> None:
    """Note where the left fovea now is."""
    rig = Rig(context.network)
    fixation = _open_record(rig)
    fixation.path.append(rig.disparity)
    fixation.is_unstable |= not 0 < rig.left.gaze[0] < rig.left.image.shape[1] - 1


@register.function
def record_verdict(confidence: float, is_unstable: int, context: Context) -> None:
    """End a record with the script's own judgement, in place of a patch correlation and the edge rule."""
    fixation = _open_record(Rig(context.network))
    fixation.confidence, fixation.is_unstable = confidence, bool(is_unstable)


@register.function
def disparity(context: Context) -> float:
    """How far the left fovea is to the right of the right one."""
    return Rig(context.network).disparity


@register.function
def scene_width(context: Context) -> int:
    return Rig(context.network).right.image.shape[1]


@register.function
def scene_height(context: Context) -> int:
    return Rig(context.network).right.image.shape[0]


@register.function
def same_view_in_both_eyes(is_on: int, context: Context) -> None:
    """Show the left eye the right image, where every disparity is 0; or give it back its own."""
    rig = Rig(context.network)
    is_same = rig.left.source is rig.right.source
    if is_on and not is_same:
        context.cache["own view"], rig.left.source = rig.left.source, rig.right.source
    elif is_same and not is_on:
        rig.left.source = context.cache.pop("own view", rig.left.source)


@register.function
def print_score(context: Context) -> None:
    """Compare the recorded fixations with the truth."""
    task = Rig(context.network).task
    if task.starts is None or not task.fixations:
        raise PymaeError("there is nothing to score; call draw_targets, then verge on them")
    score = Score.of(task.outcomes())
    lines = [
        f"Trained on {len(task.clicks)} points; verged on {score.points} new ones, {score.unstable} unstable."
    ]
    if score.absolute_error is not None:
        lines += [
            f"  absolute error  {score.absolute_error:6.2f} px  (median {score.median_error:.2f})",
            f"  signed error    {score.signed_error:6.2f} px",
            "For comparison, the absolute error of",
            f"  never moving    {score.never_move_error:6.2f} px",
            f"  mean disparity  {score.mean_disparity_error:6.2f} px",
        ]
    for line in lines:
        context.network.console.write(line)


def _open_record(rig: Rig) -> Fixation:
    if not rig.task.fixations:
        raise PymaeError("there is no record to add to; call look_at_target first")
    return rig.task.fixations[-1]


def _one_of(points: Points, index: int) -> Points:
    if not 0 <= index < len(points):
        raise PymaeError(f"there is no point {index} among {len(points)}; they count from 0")
    return points[index : index + 1]
