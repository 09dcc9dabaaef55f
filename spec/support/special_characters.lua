-- Input files whose paths and findings contain characters that SARIF and GitHub workflow commands
-- must escape.
return {
  ["in fra/100%,a:é.json"] = [[
{"name": "serve",
 "config": {"machineType": "g2-standard-4", "accelerators": [
  {"acceleratorType": "{0} [a](b) 5%\n::error::x", "acceleratorCount": "1"}]}}]],
  ["old.json"] = '{"acceleratorType": "nvidia-tesla-t4", "acceleratorCount": "1"}',
}
