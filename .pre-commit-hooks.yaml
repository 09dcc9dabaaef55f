# The whole tree is checked, since a Terraform module or a definition spans files. No `files`
# pattern would be complete: a script is detected by its shebang, Terraform's file() reads any name,
# and pre-commit matches neither a deleted file nor a symbolic link.
- id: accel
  name: accel check
  description: Check the GPU pools in the repository. Needs accel on PATH.
  entry: accel check --allow-empty
  args: [.]
  language: system
  pass_filenames: false
  always_run: true
