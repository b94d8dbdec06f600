// Rewrites src/api/schema.d.ts from the server's OpenAPI document.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import openapiTS, { astToString } from "openapi-typescript";
import ts from "typescript";

const PRINT_DOCUMENT = `
import json, tempfile
from fewmask_server.app import create_app
from fewmask_server.settings import Settings
with tempfile.TemporaryDirectory() as data:
    print(json.dumps(create_app(Settings(data=data)).openapi()))
`;
const HEADER = "// Made by `npm run api` from the server's OpenAPI document. Do not edit.\n";

const python = join(import.meta.dirname, "../../.venv/bin/python");
const document = JSON.parse(execFileSync(python, ["-c", PRINT_DOCUMENT], { maxBuffer: 2 ** 26 }).toString());
const isFile = (schema) =>
  schema.format === "binary" || schema.contentMediaType === "application/octet-stream";
const types = await openapiTS(document, {
  defaultNonNullable: false,
  transform: (schema) => (isFile(schema) ? ts.factory.createTypeReferenceNode("Blob") : undefined),
});
writeFileSync(join(import.meta.dirname, "../src/api/schema.d.ts"), HEADER + astToString(types));
