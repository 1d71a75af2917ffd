"""The Muon optimizer."""

from tests.tiny_models import need_train_extra

need_train_extra()


def test_a_step_without_a_gradient_does_not_repeat_the_last_one():
    import torch

    from envtune_gym.baselines.muon import Muon

    weight = torch.nn.Parameter(torch.zeros(4, 4))
    optimizer = Muon([weight], lr=0.1, momentum=0.5, weight_decay=0.0)
    moved = []
    for gradient in (torch.eye(4), torch.zeros(4, 4), torch.eye(4)):
        before, weight.grad = weight.detach().clone(), gradient
        optimizer.step()
        moved.append(not torch.equal(before, weight))
    assert moved == [True, False, True]
