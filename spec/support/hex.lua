-- Hexadecimal encoding and decoding of byte strings.
local hex = {}

function hex.encode(bytes)
  return (bytes:gsub(".", function(byte) return ("%02x"):format(byte:byte()) end))
end

function hex.decode(digits)
  return (digits:gsub("%s*(%x%x)", function(pair) return string.char(tonumber(pair, 16)) end))
end

return hex
