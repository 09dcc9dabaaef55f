/* Lower bound for any libyaml reader: one pass over a file's events, without building nodes.
 * usage: yaml_events FILE */
#include <yaml.h>

int main(int argc, char **argv) {
  yaml_parser_t parser;
  if (argc != 2 || !freopen(argv[1], "rb", stdin) || !yaml_parser_initialize(&parser)) return 2;
  yaml_parser_set_input_file(&parser, stdin);
  for (bool is_at_end = false; !is_at_end;) {
    yaml_event_t event;
    if (!yaml_parser_parse(&parser, &event)) return 1;
    is_at_end = event.type == YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
  }
  return 0;
}
