"""The ops of examples/item_body beside the same ops as plain C loops. Times are for one item."""

from functools import partial

import numpy as np

from bench import harness

BATCH = 4000


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    import tenon

    tenon.load_plugin(harness.BUILD / "examples/libgeometry.so")
    tenon.load_plugin(harness.BUILD / "bench/libplain_loops.so")
    random = np.random.default_rng(0)
    with harness.Table("item_bodies", "Item bodies beside plain C loops", options) as table:
        for dtype in ("f32", "f64"):
            for n in (2, 3, 4) if options.quick else (2, 3, 4, 8, 16):
                f = random.standard_normal((BATCH, n, n)).astype(f"float{dtype[1:]}")
                p = f @ f.mT + np.eye(n, dtype=f.dtype)
                x = f[:, 0].copy()
                cases = {"normalize": [x], "sandwich": [f, p], "mahalanobis": [p, x]}
                for name, operands in cases.items():
                    table.compare(
                        f"{name}, {dtype}, n = {n}",
                        partial(tenon.ops[f"geo.{name}"], *operands),
                        {"plain C": partial(tenon.ops[f"plain.{name}"], *operands)},
                        target=3 if n <= 4 else None,
                        items=BATCH,
                    )


if __name__ == "__main__":
    main()
