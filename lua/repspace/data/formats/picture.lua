-- One image: PGM, PPM, PNG, JPEG or GIF.
local binary = require "repspace.core.binary"
local files = require "repspace.data.file"
local lists = require "repspace.base.lists"
local text = require "repspace.base.text"

local M = {}

local CUT_SHORT = "it is damaged or cut short"
M.EXTENSIONS = lists.positions { "pgm", "ppm", "pnm", "pbm", "png", "jpg", "jpeg", "gif", "bmp", "tif", "tiff", "webp" }

---@class rs.Picture
---@field pixels string
---@field width integer
---@field height integer
---@field white integer # the greatest level

---@param file rs.File
---@param bytes string
---@return integer[] # width, height and white
---@return integer # the position of the space that ends the header
local function netpbm_header(file, bytes)
  local sizes, at = {}, 3
  while #sizes < 3 do
    local digits, after = bytes:match("^%s*(%d+)()", at)
    at = after or bytes:match("^%s*#[^\r\n]*()", at) or file:damaged(CUT_SHORT)
    sizes[#sizes + 1] = digits and (#digits < 8 and tonumber(digits) or 0)
  end
  if math.min(table.unpack(sizes)) == 0 or sizes[3] > 65535 then file:damaged "its header is damaged" end
  return sizes, at
end

---PGM and PPM are read here, since gdk-pixbuf would cut 16 bits to 8.
---@param file rs.File
---@param bytes string
---@return rs.Picture
local function decode_netpbm(file, bytes)
  local sizes, at = netpbm_header(file, bytes)
  local width, height, white = table.unpack(sizes)
  local depth, pixels = white > 255 and 2 or 1, bytes:sub(at + 1)
  if bytes:find "^P[23]" then
    pixels = pixels:gsub("#[^\r\n]*", ""):gsub("^%s+", ""):gsub("(%S+)%s*", function(word)
      local level = word:find "^%d+$" and tonumber(word) or math.huge
      return level <= white and (">I" .. depth):pack(level) or file:damaged(text.show(word) .. " is no level of grey")
    end)
  end
  local length = width * height * depth * (bytes:find "^P[36]" and 3 or 1)
  if #pixels < length then file:damaged(CUT_SHORT) end
  return { pixels = pixels:sub(1, length), width = width, height = height, white = white }
end

---gdk-pixbuf accepts a JPEG or GIF that is cut short, and cuts a PNG's 16 bits to 8.
---@type table<string, fun(file: rs.File, bytes: string)>
local precautions = {
  png = function(file, bytes)
    if bytes:byte(25) == 16 then file:fail "it has 16 bits a channel; save it as PGM to keep them, or with 8" end
    if not bytes:find("IEND\xae\x42\x60\x82", 1, true) then file:damaged(CUT_SHORT) end
  end,
  jpeg = function(file, bytes)
    local last_scan = bytes:match "^.*()\xff\xda"
    if not (last_scan and bytes:find("\xff\xd9", last_scan, true)) then file:damaged(CUT_SHORT) end
  end,
  gif = function(file, bytes)
    if bytes:sub(-2) ~= "\0;" then file:damaged(CUT_SHORT) end
  end,
}

---@param file rs.File
---@return rs.Picture? # nil if it is some other kind of file
function M.decode(file)
  local head = binary.read(file.bytes, 0, 8)
  if head:find "^P[2356][%s#]" then return decode_netpbm(file, binary.read(file.bytes, 0, file.size)) end
  local format = head:find "^\x89PNG" and "png" or head:find "^\xff\xd8\xff" and "jpeg" or head:find "^GIF8" and "gif"
  if not format then
    if M.EXTENSIONS[files.extension(file.path)] then
      file:fail "it is not a PGM, PPM, PNG, JPEG or GIF; save it as one"
    end
    return nil
  end
  local bytes = binary.read(file.bytes, 0, file.size)
  precautions[format](file, bytes)
  local pixels, width, height = require("repspace.core.image").decode(bytes, format)
  return { pixels = pixels or file:damaged(width), width = width, height = height, white = 255 }
end

return M
