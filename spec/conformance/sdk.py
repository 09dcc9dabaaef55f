"""usage: sdk.py DESCRIPTORS FUNCTION CASES. Calls FUNCTION on each case and prints the results."""
import functools
import json
import sys
from pathlib import Path

import botocore.session
from botocore.validate import ParamValidator
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

POOL = descriptor_pool.DescriptorPool()
FILES = descriptor_pb2.FileDescriptorSet.FromString(Path(sys.argv[1]).read_bytes()).file
for file in FILES:
    POOL.Add(file)


def new_message(name):
    return message_factory.GetMessageClass(POOL.FindMessageTypeByName(name))()


def set_fields(message, case):
    """Strings and unknown fields are in hex and numbers are strings, so the JSON is lossless."""
    message.SetInParent()
    for name, value in case.items():
        if name == "unknown":
            message.MergeFromString(bytes.fromhex(value))
        elif "fields" in value:
            set_fields(getattr(message, name), value["fields"])
        elif "text" in value:
            setattr(message, name, bytes.fromhex(value["text"]).decode())
        else:
            setattr(message, name, int(value["number"]))
    return message


def encode_hex(message):
    return message.SerializeToString().hex()


def compare_codecs(case):
    """Returns Google's encodings of the fields, and whether accel's decode to the same message."""
    message = set_fields(new_message(case["type"]), case["fields"])
    result = {
        "wire": encode_hex(message),
        "json": json_format.MessageToJson(message, indent=None),
        "alternate_json": json_format.MessageToJson(
            message,
            preserving_proto_field_name=True,
            use_integers_for_enums=True,
            always_print_fields_with_no_presence=True,
        ),
        "wire_matches": type(message).FromString(bytes.fromhex(case["wire"])) == message,
    }
    message.DiscardUnknownFields()
    result["known_wire"] = encode_hex(message)
    result["json_matches"] = json_format.Parse(case["json"], new_message(case["type"])) == message
    return result


def merge_messages(case):
    """Merges `second` into `first`, as bytes and as a message. Returns False if malformed."""
    by_bytes, by_message, other = (new_message(case["type"]) for _ in range(3))
    try:
        by_bytes.MergeFromString(bytes.fromhex(case["first"]))
        by_message.CopyFrom(by_bytes)
        by_bytes.MergeFromString(bytes.fromhex(case["second"]))
        other.MergeFromString(bytes.fromhex(case["second"]))
    except DecodeError:
        return False
    by_message.MergeFrom(other)
    return {"by_bytes": encode_hex(by_bytes), "by_message": encode_hex(by_message)}


def list_unknown_fields(fields):
    return [
        (field.field_number, field.wire_type, list_unknown_fields(field.data) if field.wire_type == 3 else field.data)
        for field in fields
    ]


def parse_unknown_field(field):
    """Converts a field that accel listed to the form of list_unknown_fields."""
    if field["wire_type"] == 3:
        data = list_unknown_fields(UnknownFieldSet(Empty.FromString(bytes.fromhex(field["value"]))))
    elif field["wire_type"] == 2:
        data = bytes.fromhex(field["value"])
    else:
        data = int(field["value"]) % 2**64
    return field["number"], field["wire_type"], data


def compare_unknown_fields(case):
    """Returns whether accel listed the same fields, and the encoding without any unknown field."""
    message = type(new_message(case["type"])).FromString(bytes.fromhex(case["wire"]))
    expected = list_unknown_fields(UnknownFieldSet(message))
    message.DiscardUnknownFields()
    return {
        "fields_match": expected == [parse_unknown_field(field) for field in case["fields"]],
        "known_wire": encode_hex(message),
    }


def compare_edited_pool(case):
    """Returns whether `edited` is exactly `original` with one accelerator's driver set to LATEST."""
    expected = json.loads(case["original"])
    accelerators, index = expected["config"]["accelerators"], case["index"] - 1
    config = json_format.ParseDict(accelerators[index], new_message("google.container.v1.AcceleratorConfig"))
    config.gpu_driver_installation_config.gpu_driver_version = "LATEST"
    accelerators[index] = json_format.MessageToDict(config)
    return json.dumps(expected, sort_keys=True) == json.dumps(json.loads(case["edited"]), sort_keys=True)


def describe_field(field):
    kinds = {field.TYPE_INT64: "int64", field.TYPE_STRING: "string", field.TYPE_ENUM: "enum"}
    description = {
        "name": field.name,
        "json_name": field.json_name,
        "number": field.number,
        "type": "message" if field.message_type else kinds[field.type],
        "has_presence": field.has_presence,
        "deprecated": field.GetOptions().deprecated,
    }
    if field.message_type:
        description["message"] = field.message_type.full_name
    if field.enum_type:
        description["values"] = {value.name: value.number for value in field.enum_type.values}
    return description


def describe_fields(name):
    return [describe_field(field) for field in POOL.FindMessageTypeByName(name).fields]


def parse_node_pool(text):
    """Returns the parser's error message, or the parsed pool."""
    try:
        pool = json_format.Parse(text, new_message("google.container.v1.NodePool"))
    except json_format.ParseError as error:
        return {"error": str(error)}
    return {"pool": json_format.MessageToDict(pool)}


@functools.cache
def get_deadline_model():
    return botocore.session.get_session().get_service_model("deadline")


def validate_create_fleet(text):
    """Returns the validator's report, which is empty for a valid request."""
    shape = get_deadline_model().operation_model("CreateFleet").input_shape
    return ParamValidator().validate(json.loads(text), shape).generate_report()


FUNCTIONS = {
    function.__name__: function
    for function in (
        compare_codecs,
        merge_messages,
        compare_unknown_fields,
        compare_edited_pool,
        describe_fields,
        parse_node_pool,
        validate_create_fleet,
    )
}
cases = json.loads(Path(sys.argv[3]).read_text(encoding="utf-8"))
json.dump([FUNCTIONS[sys.argv[2]](case) for case in cases], sys.stdout)
