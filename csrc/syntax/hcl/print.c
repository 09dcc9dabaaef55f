/* Prints an expression as HCL, with the spacing of `terraform fmt`. */
#include "base/number.h"
#include "base/strings.h"
#include "syntax/hcl/hcl.h"

static int get_precedence(const HclExpression *expression) {
  if (expression->kind >= HCL_NOT) return hcl_operators[expression->kind].precedence;
  /* A splat or a number needs parentheses before a traversal, which would otherwise apply to each
   * element of the splat, or parse as the fraction of the number. */
  if (expression->kind == HCL_SPLAT || expression->kind == HCL_NUMBER) return HCL_PRECEDENCE_UNARY;
  return expression->kind == HCL_CONDITIONAL ? HCL_PRECEDENCE_CONDITIONAL : HCL_PRECEDENCE_PRIMARY;
}

static void print_operand(Buffer *out, const HclExpression *operand, int min_precedence) {
  const bool needs_parentheses = get_precedence(operand) < min_precedence;
  if (needs_parentheses) buffer_append_char(out, '(');
  hcl_print_expression(out, operand);
  if (needs_parentheses) buffer_append_char(out, ')');
}

static void print_expression_list(Buffer *out, const HclExpression *first_item) {
  for (const HclExpression *item = first_item; item; item = item->next) {
    hcl_print_expression(out, item);
    if (item->next) buffer_append_string(out, ", ");
  }
}

static void print_loop_header(Buffer *out, const HclExpression *expression) {
  const HclLoop *loop = expression->loop;
  buffer_append_format(out, "for %s%s%s in ", loop->key_name ? loop->key_name : "",
                       loop->key_name ? ", " : "", loop->value_name);
  print_operand(out, expression->first_operand, HCL_PRECEDENCE_CONDITIONAL + 1);
}

static void print_loop(Buffer *out, const HclExpression *expression) {
  const HclLoop *loop = expression->loop;
  buffer_append_string(out, loop->key ? "{ " : "[");
  print_loop_header(out, expression);
  buffer_append_string(out, " : ");
  if (loop->key) {
    hcl_print_expression(out, loop->key);
    buffer_append_string(out, " => ");
  }
  print_operand(out, loop->value,
                loop->groups_by_key ? HCL_PRECEDENCE_PRIMARY : HCL_PRECEDENCE_CONDITIONAL);
  if (loop->groups_by_key) buffer_append_string(out, "...");
  if (loop->condition) {
    buffer_append_string(out, " if ");
    hcl_print_expression(out, loop->condition);
  }
  buffer_append_string(out, loop->key ? " }" : "]");
}

/* Escapes and flushes `pending_text`, which accumulates adjacent literal parts. */
static void flush_literal(Buffer *out, Buffer *pending_text) {
  const char *literal = buffer_get_string(pending_text);
  /* A $ or % directly before an interpolation would escape it. */
  if (pending_text->length && strchr("$%", literal[pending_text->length - 1])) {
    buffer_append_string(out, "${\"");
    hcl_escape_string(out, literal, false);
    buffer_append_string(out, "\"}");
  } else {
    hcl_escape_string(out, literal, false);
  }
  pending_text->length = 0;
}

static void print_template_parts(Buffer *out, Buffer *pending_text, const HclExpression *template) {
  for (const HclExpression *part = template->first_operand; part; part = part->next) {
    if (part->kind == HCL_STRING) {
      buffer_append_string(pending_text, part->text);
      continue;
    }
    if (part->kind == HCL_TEMPLATE) {
      print_template_parts(out, pending_text, part);
      continue;
    }
    flush_literal(out, pending_text);
    buffer_append_string(out, part->kind == HCL_SPREAD ? "${join(\"\", " : "${");
    hcl_print_expression(out, part->kind == HCL_SPREAD ? part->first_operand : part);
    buffer_append_string(out, part->kind == HCL_SPREAD ? ")}" : "}");
  }
}

static void print_template(Buffer *out, const HclExpression *template) {
  Buffer pending_text = buffer_make(out->arena);
  buffer_append_char(out, '"');
  print_template_parts(out, &pending_text, template);
  hcl_escape_string(out, buffer_get_string(&pending_text), false);
  buffer_append_char(out, '"');
}

static void print_object(Buffer *out, const HclExpression *object) {
  buffer_append_char(out, '{');
  for (const HclExpression *key = object->first_operand; key; key = key->next->next) {
    const bool is_string = key->kind == HCL_STRING;
    buffer_append_char(out, ' ');
    if (is_string && hcl_is_identifier(key->text) && !string_equal(key->text, "for"))
      buffer_append_string(out, key->text);
    else
      print_operand(out, key,
                    is_string || key->kind == HCL_TEMPLATE ? HCL_PRECEDENCE_PRIMARY
                                                           : HCL_PRECEDENCE_PRIMARY + 1);
    buffer_append_string(out, " = ");
    hcl_print_expression(out, key->next);
    buffer_append_char(out, key->next->next ? ',' : ' ');
  }
  buffer_append_char(out, '}');
}

static void print_number(Buffer *out, double number) {
  int64_t integer;
  buffer_append_string(out, float_to_integer(number, &integer) ? integer_format(out->arena, integer)
                                                               : float_format(out->arena, number));
}

void hcl_print_expression(Buffer *out, const HclExpression *expression) {
  const HclExpression *first_operand = expression->first_operand;
  switch (expression->kind) {
  case HCL_NULL: buffer_append_string(out, "null"); break;
  case HCL_TRUE: buffer_append_string(out, "true"); break;
  case HCL_FALSE: buffer_append_string(out, "false"); break;
  case HCL_NUMBER: print_number(out, expression->number); break;
  case HCL_STRING:
    buffer_append_char(out, '"');
    hcl_escape_string(out, expression->text, false);
    buffer_append_char(out, '"');
    break;
  case HCL_TEMPLATE: print_template(out, expression); break;
  case HCL_TUPLE:
    buffer_append_char(out, '[');
    print_expression_list(out, first_operand);
    buffer_append_char(out, ']');
    break;
  case HCL_OBJECT: print_object(out, expression); break;
  case HCL_IDENTIFIER: buffer_append_string(out, expression->text); break;
  case HCL_ATTRIBUTE_ACCESS:
    print_operand(out, first_operand, HCL_PRECEDENCE_PRIMARY);
    buffer_append_format(out, ".%s", expression->text);
    break;
  case HCL_INDEX:
    print_operand(out, first_operand, HCL_PRECEDENCE_PRIMARY);
    buffer_append_char(out, '[');
    hcl_print_expression(out, first_operand->next);
    buffer_append_char(out, ']');
    break;
  case HCL_SPLAT:
    print_operand(out, first_operand, HCL_PRECEDENCE_PRIMARY);
    buffer_append_string(out, "[*]");
    hcl_print_expression(out, first_operand->next);
    break;
  case HCL_SPLAT_ELEMENT: break;
  case HCL_CALL:
    buffer_append_format(out, "%s(", expression->text);
    print_expression_list(out, first_operand);
    buffer_append_char(out, ')');
    break;
  case HCL_SPREAD:
    print_operand(out, first_operand, HCL_PRECEDENCE_PRIMARY);
    buffer_append_string(out, "...");
    break;
  case HCL_CONDITIONAL:
    print_operand(out, first_operand, HCL_PRECEDENCE_CONDITIONAL + 1);
    buffer_append_string(out, " ? ");
    print_operand(out, first_operand->next, HCL_PRECEDENCE_CONDITIONAL + 1);
    buffer_append_string(out, " : ");
    hcl_print_expression(out, first_operand->next->next);
    break;
  case HCL_FOR: print_loop(out, expression); break;
  case HCL_NOT:
  case HCL_NEGATE:
    buffer_append_string(out, hcl_operators[expression->kind].symbol);
    print_operand(out, first_operand, HCL_PRECEDENCE_UNARY);
    break;
  default:
    print_operand(out, first_operand, get_precedence(expression));
    buffer_append_format(out, " %s ", hcl_operators[expression->kind].symbol);
    print_operand(out, first_operand->next, get_precedence(expression) + 1);
  }
}
