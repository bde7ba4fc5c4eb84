/* Two different units never match. */
#include "experiments/tables/names.h"
#include "tests/support/program.h"

/* Twelve runs of y = 1 + 2a, with dy/da, under the header that follows. */
#define RUNS "(echo '%s'; seq 12 | awk '{print $1 / 8 \",\" 1 + $1 / 4 \",2\"}')"

static void names_match_unless_their_units_differ(void) {
    static const struct {
        const char *one, *other;
        name_relation relation;
    } cases[] = {{"Load (kN)", "load", NAMES_MATCH},
                 {"Load (kN)", "load [KN]", NAMES_MATCH},
                 {"T (degC)", "t[ DEGC ]", NAMES_MATCH},
                 {"p (N / m^2)", "p [N/m²]", NAMES_MATCH},
                 {"T (degC)", "T (Deg C)", NAMES_MATCH},
                 {"T (degC)", "T （℃）", NAMES_MATCH},
                 {"T (degC)", "T （°F）", NAMES_OTHER_UNITS},
                 {"p ()", "p (Pa)", NAMES_MATCH},
                 {"T (degC)", "T (degF)", NAMES_OTHER_UNITS},
                 {"p (mPa)", "p (MPa)", NAMES_OTHER_UNITS},
                 {"a (nm)", "a (Nm)", NAMES_OTHER_UNITS},
                 {"a (m s)", "a (ms)", NAMES_OTHER_UNITS},
                 {"a (m s-1)", "a (m s1)", NAMES_OTHER_UNITS},
                 {"a (1)", "a (%)", NAMES_OTHER_UNITS},
                 {"u(1)", "u(2)", NAMES_DIFFER},
                 {"a (m)", "b (m)", NAMES_DIFFER}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        CHECK_THAT(name_compare(cases[k].one, cases[k].other) == cases[k].relation &&
                       name_compare(cases[k].other, cases[k].one) == cases[k].relation,
                   "%s and %s", cases[k].one, cases[k].other);
    }
}

static program_result fit(const char *header, const char *options) {
    return run_shell(RUNS " | pcebench fit - --degree 1 --force --out s.json %s", header, options);
}

static program_result predict(const char *rows) {
    return run_shell("printf '%s' | pcebench predict s.json -", rows);
}

static void predict_refuses_another_unit(void) {
    CHECK_SUCCESS(fit("T (degC),y,z", "--ignore z"));
    CHECK_EXIT(predict("T (degF)\\n1\\n"), 2, "'T (degF)' is in degF, but 'T (degC)' is in degC");
    static const char *const matched[] = {"T\\n1\\n", "t [degc]\\n1\\n",
                                          "T [degF],T [degC]\\n0.5,1\\n"};
    for (size_t k = 0; k < COUNT(matched); k++) {
        const program_result result = predict(matched[k]);
        CHECK_SUCCESS(result);
        CHECK_NEAR(g_ascii_strtod(result.out + strlen("y\n"), NULL), 3, 1e-7);
    }
}

static void fit_refuses_another_unit(void) {
    CHECK_EXIT(fit("a,y (Pa),z", "--outputs 'y (MPa)'"), 2, "is in Pa, but 'y (MPa)' is in MPa");
    CHECK_EXIT(fit("a (m),y (Pa),dy/da (mm)", ""), 2, "is in m, but 'a (mm)' is in mm");
    CHECK_EXIT(fit("a (m),y (Pa),dy/da (MPa/m)", ""), 2, "is in Pa, but 'y (MPa)' is in MPa");
    static const char *const matched[] = {"a (m),y (Pa),dy/da (Pa/m)", "a (m/s),y,dy/da (m/s)"};
    for (size_t k = 0; k < COUNT(matched); k++) {
        const program_result result = fit(matched[k], "");
        CHECK_SUCCESS(result);
        CHECK_CONTAINS(result.out, "slopes");
    }
}

static void tell_refuses_another_unit(void) {
    CHECK_SUCCESS(run_shell("pcebench ask beam --budget 20 --inputs 'a=uniform(0,2)'"));
    CHECK_SUCCESS(run_shell("printf 'id,stress (MPa)\\n1,2\\n' | pcebench tell beam -"));
    CHECK_EXIT(run_shell("printf 'id,stress (Pa)\\n2,3e6\\n' | pcebench tell beam -"), 2,
               "'stress (Pa)' is in Pa, but 'stress (MPa)' is in MPa");
    CHECK_SUCCESS(run_shell("printf 'id,Stress [MPa]\\n2,3\\n' | pcebench tell beam -"));
    CHECK_SUCCESS(run_shell("printf 'id,stress\\n3,4\\n' | pcebench tell beam -"));
}

TEST_CASES(TEST(names_match_unless_their_units_differ), TEST(predict_refuses_another_unit),
           TEST(fit_refuses_another_unit), TEST(tell_refuses_another_unit));
