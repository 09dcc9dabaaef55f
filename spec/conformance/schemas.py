"""usage: schemas.py SCHEMA <YAML. Checks each resource against a CloudFormation schema or a CRD.

Prints, for each, the resource as PyYAML reads it and its validation errors.
"""

import json
import sys

import jsonschema
import yaml


def make_strict(schema):
    """kubectl rejects the fields that a CRD does not list, and the server fills in defaults."""
    if "properties" in schema:
        schema["additionalProperties"] = False
        required = schema.get("required", [])
        schema["required"] = [key for key in required if "default" not in schema["properties"][key]]
    for subschema in (*schema.get("properties", {}).values(), schema.get("items")):
        if subschema:
            make_strict(subschema)
    return schema


with open(sys.argv[1], encoding="utf-8") as file:
    SCHEMA = yaml.safe_load(file)
documents = list(yaml.safe_load_all(sys.stdin))
if "typeName" in SCHEMA:
    resources = [resource["Properties"] for resource in documents[0]["Resources"].values()]
else:
    (version,) = (entry for entry in SCHEMA["spec"]["versions"] if entry["storage"])
    SCHEMA, resources = make_strict(version["schema"]["openAPIV3Schema"]), documents
validator = jsonschema.Draft7Validator(SCHEMA)
json.dump(
    [
        {
            "resource": resource,
            "errors": [error.message for error in validator.iter_errors(resource)],
        }
        for resource in resources
    ],
    sys.stdout,
)
