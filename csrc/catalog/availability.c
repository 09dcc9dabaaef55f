#include "catalog/availability.h"

#include "base/strings.h"
#include "catalog/schema.h"

const char *const uncertainty_names[] = {"none", "unconfirmed", "second-hand", "disputed", nullptr};

static const SchemaField period_fields[] = {
    {SCHEMA_FIELD_WITH_KEY("absent", AvailabilityPeriod, last_unlisted) = SCHEMA_DATE},
    {SCHEMA_FIELD_WITH_KEY("since", AvailabilityPeriod, first_listed) = SCHEMA_DATE},
    {SCHEMA_FIELD_WITH_KEY("until", AvailabilityPeriod, last_listed) = SCHEMA_DATE},
    {SCHEMA_FIELD_WITH_KEY("gone", AvailabilityPeriod, first_delisted) = SCHEMA_DATE},
    {SCHEMA_FIELD_WITH_KEY("ends", AvailabilityPeriod, removal_date) = SCHEMA_DATE},
};

static const char *validate_period(void *record) {
  const AvailabilityPeriod *period = record;
  Date dates[] = {period->last_unlisted, period->first_listed, period->last_listed,
                  period->first_delisted},
       previous_date = 0;
  for (size_t i = 0; i < COUNT_OF(dates); i++) {
    if (dates[i] && dates[i] < previous_date)
      return "must have its dates in the order absent, since, until, gone";
    if (dates[i]) previous_date = dates[i];
  }
  return period->last_unlisted && !period->first_listed ? "has \"absent\", so it needs \"since\""
                                                        : nullptr;
}

const Schema period_schema = {SCHEMA(AvailabilityPeriod, period_fields),
                              .finalize = validate_period};

Availability period_get_availability(const AvailabilityPeriod *period, Date date) {
  if (period->removal_date ? date >= period->removal_date
                           : period->first_delisted && date >= period->first_delisted)
    return AVAILABILITY_REMOVED;
  if (date < period->first_listed)
    return period->last_unlisted && date > period->last_unlisted ? AVAILABILITY_MAYBE_ADDED
                                                                 : AVAILABILITY_NOT_ADDED;
  bool may_be_removed = !period->removal_date && period->first_delisted && period->last_listed &&
                        date > period->last_listed;
  return may_be_removed ? AVAILABILITY_MAYBE_REMOVED : AVAILABILITY_AVAILABLE;
}

bool period_includes(const AvailabilityPeriod *period, Date date) {
  return period_get_availability(period, date) == AVAILABILITY_AVAILABLE;
}

bool period_may_include(const AvailabilityPeriod *period, Date date) {
  Availability state = period_get_availability(period, date);
  return state != AVAILABILITY_NOT_ADDED && state != AVAILABILITY_REMOVED;
}

const char *uncertainty_get_name(Uncertainty uncertainty) {
  return uncertainty == UNCERTAINTY_NONE ? nullptr : uncertainty_names[uncertainty];
}
