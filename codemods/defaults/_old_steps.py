"""The helpers that step a scheduler as PyTorch 1.0 did."""

from torchmigrate.rewriting import Helper

STEP = Helper(
    "step_scheduler",
    '''
def step_scheduler(scheduler):
    """Step as PyTorch 1.0 did, where the first step began the first epoch."""
    is_torch = hasattr(scheduler, "_step_count") and hasattr(scheduler, "last_epoch")
    if is_torch and not hasattr(scheduler, "has_started"):
        scheduler.has_started = True
        if hasattr(scheduler, "_get_closed_form_lr"):
            return  # It has that epoch's rate, and would decay it again.
        scheduler.last_epoch -= 1
    scheduler.step()
''',
    (),
)
STEP_BY_FORMULA = Helper(
    "step_by_formula",
    '''
def step_by_formula(scheduler, epoch=None):
    """Step as PyTorch 1.0 did, from the first epoch on and whatever else has set the rate."""
    if epoch is None and hasattr(scheduler, "_step_count"):
        epoch = scheduler.last_epoch + hasattr(scheduler, "has_started")
    scheduler.has_started = True
    scheduler.step(epoch)
''',
    (),
)
