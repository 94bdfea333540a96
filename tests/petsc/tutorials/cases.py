"""Which of PETSc's tutorials run, with which of their own tests, and in which of the plug-in's roles."""

from dataclasses import dataclass

FACTORS = "-pc_factor_mat_solver_type resolvent"

# The options that follow the tutorial's own. `method` keeps the preconditioner that those name.
ROLES = {
    "ksp": "-ksp_type resolvent -pc_type resolvent",
    "method": "-ksp_type resolvent",
    "pc": "-pc_type resolvent",
    "direct": "-ksp_type preonly -pc_type resolvent",
    "lu": f"-ksp_type preonly -pc_type lu {FACTORS}",
    "cholesky": f"-ksp_type preonly -pc_type cholesky {FACTORS}",
    # For a second matrix that only approximates the first, or a method that the program must keep.
    "lu-pc": f"-pc_type lu {FACTORS}",
    "ilu": f"-pc_type ilu {FACTORS}",
    "icc": f"-pc_type icc {FACTORS}",
}

FOLDERS = {
    "ksp": "ksp/ksp/tutorials",
    "snes": "snes/tutorials",
    "ts": "ts/tutorials",
    "ts/reaction": "ts/tutorials/advection-diffusion-reaction",
    "tao/bound": "tao/bound/tutorials",
    "tao/complementarity": "tao/complementarity/tutorials",
    "tao/unconstrained": "tao/unconstrained/tutorials",
}


@dataclass(frozen=True)
class Case:
    tutorial: str  # A key of FOLDERS, and the file's name.
    suffix: str = ""  # Of the test in its block.
    roles: str = "ksp pc lu"
    prefix: str = ""  # Of its KSP.
    extra: str = ""  # Options for PETSc's run and for ours.
    is_serial: bool = False  # The test runs on only one rank.
    is_linear: bool = False  # It has only a KSP, though it lies in another folder.
    is_adjoint: bool = False  # Its sensitivities are compared too.
    floats: bool = False  # Its answer has an arbitrary constant.
    is_quick: bool = False

    @property
    def kind(self):
        return self.tutorial.split("/")[0]

    def source(self, root):
        folder, name = self.tutorial.rsplit("/", 1)
        return root / FOLDERS[folder] / f"{name}.c"


# The test's own problem is linear, and so small that a method solves it in a few iterations.
BRATU = Case("snes/ex5", "asm_0", "ksp method lu", extra="-par 6 -da_refine 2")

CASES = [
    Case("ksp/ex2", "2", "ksp pc direct cholesky icc"),
    Case("ksp/ex3", "1", "ksp pc lu-pc"),
    Case("ksp/ex4", "gamg", "ksp method lu"),
    Case("ksp/ex5", "asm_baij", "ksp method ilu"),
    Case("ksp/ex8", "1", "ksp pc cholesky"),
    Case("ksp/ex12", "", "ksp method"),
    Case("ksp/ex15", "", "ksp lu"),
    Case("ksp/ex16", "", "ksp pc cholesky"),
    Case("ksp/ex18", "3", "ksp pc icc"),
    Case("ksp/ex23", "3", "ksp pc lu"),
    Case("ksp/ex25", "2", "ksp method lu"),
    Case("ksp/ex29", "3", "ksp method lu"),
    Case("ksp/ex32", "", "ksp pc"),
    Case("ksp/ex34", "", "ksp pc"),
    Case("ksp/ex45", "2", "ksp pc icc"),
    Case("ksp/ex49", "3", "ksp pc lu", prefix="elas_"),
    Case("ksp/ex50", "", "ksp pc"),
    Case("ksp/ex51", "", "ksp pc lu-pc"),
    Case("ksp/ex53", "", "ksp pc lu", is_quick=True),
    Case("ksp/ex54", "", "ksp pc cholesky"),
    Case("ksp/ex55", "1", "ksp pc cholesky", is_quick=True),
    Case("ksp/ex56", "nns", "ksp pc"),
    Case("ksp/ex66", "", "ksp pc"),
    Case("ksp/ex67", "symmetric_left", "ksp method pc", floats=True, is_quick=True),
    Case("ksp/ex67", "nonsymmetric_left", "ksp method", is_serial=True),
    Case("ksp/ex71", "bddc_elast", "ksp pc lu"),
    Case("ksp/ex74", "2", "ksp pc lu"),
    Case("snes/ex2", "2", "ksp pc lu", is_serial=True, is_quick=True),
    Case("snes/ex3", "3"),
    BRATU,
    # On this mesh the finite differences cannot confirm even the default tolerance.
    Case(
        "snes/ex5",
        "asm_0",
        "ksp",
        extra="-par 6 -da_refine 5 -snes_mf_operator -ksp_type gmres -pc_type gamg",
    ),
    Case("snes/ex9", "3"),
    Case("snes/ex14", "3"),
    Case("snes/ex15", "3"),
    Case("snes/ex18", "1"),
    Case("snes/ex19", "13", "ksp method lu-pc", is_quick=True),
    Case("snes/ex19", "14", "ksp pc ilu"),
    Case("snes/ex21", "", "ksp method"),
    Case("snes/ex25", "3"),
    Case("snes/ex28", "std", "ksp method"),
    Case("snes/ex35", "4", "ksp method lu"),
    Case("snes/ex46", "ew_2"),
    Case("snes/ex48", "2", "ksp pc cholesky"),
    Case("snes/ex58", "2", extra="-da_refine 3"),
    Case("snes/ex70", "", "ksp method lu", is_linear=True),
    Case("snes/ex78", "2", "ksp pc"),
    Case("ts/ex2", "tut_1"),
    Case("ts/ex4", "", extra="-ts_type beuler"),
    Case("ts/ex8", "", is_serial=True),
    Case("ts/ex13", "3"),
    # It is linear, so that one step is enough only if the linear tolerance is well below Newton's.
    Case("ts/ex15", "4", extra="-ksp_rtol 1e-13"),
    Case("ts/ex17", "2"),
    Case("ts/ex20adj", "2", is_serial=True, is_adjoint=True, is_quick=True),
    Case("ts/ex22", "2"),
    Case("ts/ex25", ""),
    Case("ts/ex26", "4"),
    Case("ts/ex74", "1", "ksp pc method"),
    Case("ts/reaction/ex4", ""),
    Case("ts/reaction/ex5adj", "", is_adjoint=True, is_quick=True),
    Case("ts/reaction/ex5adj", "sell6", "ksp pc lu", extra="-da_grid_x 20 -da_grid_y 20", is_adjoint=True),
    Case("tao/bound/jbearing2", "3", "ksp pc cholesky", extra="-tao_gatol 1e-6"),  # It stalls below that.
    Case("tao/bound/plate2", "3", "pc icc"),
    Case("tao/complementarity/blackscholes", "3"),
    Case("tao/unconstrained/eptorsion2", "1", "ksp method", prefix="tao_nls_"),
    Case("tao/unconstrained/minsurf2", "2", "ksp pc lu", prefix="tao_nls_", is_quick=True),
]
