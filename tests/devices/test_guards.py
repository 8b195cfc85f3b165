import pytest
from support.migrating import project_of

from torchmigrate.analysis.devices.hardcoded import hard_coded

GUARDED = [
    "if torch.cuda.is_available():\n    x.cuda()",
    "if args.distributed:\n    x.cuda()",
    "if self.use_gpu:\n    x.cuda()",
    "if not use_cuda or x.is_cuda:\n    return x\nx.cuda()",
    "if args.no_cuda:\n    pass\nelse:\n    x.cuda()",
    "if args.cpu:\n    return x\nx.cuda()",
    "if len(opt.gpu_ids) > 0:\n    x.cuda()",
    "if opt.gpu != -1:\n    x.cuda(opt.gpu)",
    "if opt.gpu is None:\n    return x\nx.cuda(opt.gpu)",
    "if opt.ngpu == 0:\n    return x\nx.cuda()",
    "if device.type == 'cuda':\n    x.cuda()",
    "if 'cuda' in str(where):\n    x.cuda()",
    "if config['useGPU']:\n    x.cuda()",
    "y = x.cuda() if y.is_cuda else x",
    "y = use_cuda and x.cuda()",
    "fast = torch.cuda.device_count() > 0\nif fast:\n    x.cuda()",
    "assert y.is_cuda\nx.cuda()",
    "for x in xs:\n    if not cuda:\n        continue\n    x.cuda()",
    "try:\n    x.cuda()\nexcept Exception:\n    pass",
    "with torch.cuda.device(1):\n    x.cuda()",
]
UNGUARDED = [
    "x.cuda()",
    "if (y.cpu() > 0).any():\n    return x\nx.cuda()",
    "if os.path.exists(args.gpu_log):\n    x.cuda()",
    "if args.per_gpu_batch_size > 1:\n    x.cuda()",
    "if args.num_cpus > 1:\n    y = 1\nelse:\n    x.cuda()",
    "rank = world_size = 1\nif world_size >= 1:\n    x.cuda()",
    "if device in NOISY_MICROPHONES:\n    x.cuda()",
    "if self.training:\n    x.cuda()",
    "if not x.is_cuda or self.saves_gpu_memory:\n    x.cuda()",
    "if use_cuda:\n    y = 1\nx.cuda()",
    "if opt.gpu is not None:\n    x.cuda(opt.gpu)\nelse:\n    x.cuda()",
    "if torch.cuda.device_count() > 1:\n    y = 1\nelse:\n    x.cuda()",
    "if not torch.cuda.is_available():\n    print('slow')\nx.cuda()",
    "if device is None:\n    raise ValueError\nx.cuda()",
    "mask = y.cuda(0) if use_cuda else y\nif mask is not None:\n    x.cuda()",
    "try:\n    x.cuda()\nexcept KeyboardInterrupt:\n    pass",
]


def hard_coded_in(body, folder):
    code = "import torch\ndef f(x):\n" + "".join(f"    {line}\n" for line in body.splitlines())
    return hard_coded(project_of(code, folder).sources["main.py"])


@pytest.mark.parametrize("body", GUARDED)
def test_guarded(body, tmp_path):
    assert not hard_coded_in(body, tmp_path)


@pytest.mark.parametrize("body", UNGUARDED)
def test_unguarded(body, tmp_path):
    assert len(hard_coded_in(body, tmp_path)) == 1


def test_a_skipped_test_guards_itself_but_not_the_library(tmp_path):
    files = {
        "lib.py": "def solve(x):\n    return x.cuda()\n",
        "test_lib.py": """
            import lib, pytest, torch
            @pytest.mark.skipif(not torch.cuda.is_available(), reason="")
            def test_solve():
                lib.solve(torch.ones(1).cuda())
            """,
    }
    sources = project_of(files, tmp_path).sources
    assert [len(hard_coded(sources[path])) for path in files] == [1, 0]
