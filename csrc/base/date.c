#include "base/date.h"

#include <time.h>

#include "base/strings.h"

static int get_days_in_month(int year, int month) {
  static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  bool is_leap_year = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  return days[month - 1] + (month == 2 && is_leap_year);
}

bool date_parse(const char *text, Date *out) {
  Date date = 0;
  for (const char *pattern = "####-##-##"; *pattern; pattern++, text++) {
    if (*pattern == '#' ? !char_is_digit(*text) : *text != *pattern) return false;
    if (*pattern == '#') date = date * 10 + (*text - '0');
  }
  int year = date / 10000, month = date / 100 % 100, day = date % 100;
  if (*text || month < 1 || month > 12 || day < 1 || day > get_days_in_month(year, month))
    return false;
  *out = date;
  return true;
}

const char *date_format(Arena *arena, Date date) {
  return string_format(arena, "%04d-%02d-%02d", date / 10000, date / 100 % 100, date % 100);
}

Date date_get_today(void) {
  time_t now = time(nullptr);
  struct tm utc = {};
  gmtime_r(&now, &utc);
  return (utc.tm_year + 1900) * 10000 + (utc.tm_mon + 1) * 100 + utc.tm_mday;
}

uint64_t clock_get_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}
