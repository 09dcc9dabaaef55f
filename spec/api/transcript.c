/* Prints the decimal point of the environment's locale, then the scenario's transcript in that
 * locale. */
#include <locale.h>
#include <stdio.h>

#include "scenario/scenario.h"

int main(void) {
  static ApiScenario scenario;
  if (!setlocale(LC_ALL, "")) return 2;
  puts(localeconv()->decimal_point);
  for (const ScenarioStep *step = scenario_steps; step->name; step++) {
    if (scenario_run_step(&scenario, step, nullptr)) {
      fprintf(stderr, "%s: %s\n", step->name, scenario.first_error.message);
      return 1;
    }
    fputs(scenario.transcript, stdout);
  }
  return 0;
}
