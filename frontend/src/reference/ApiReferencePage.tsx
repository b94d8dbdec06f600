import "swagger-ui-dist/swagger-ui.css";

import { useEffect, useRef } from "react";
import type { SwaggerRequest, SwaggerUIBundle } from "swagger-ui-dist";
import bundleUrl from "swagger-ui-dist/swagger-ui-bundle.js?url";

import { OWN_PAGE_HEADER } from "../api/client";
import { usePageTitle } from "../components/usePageTitle";

declare global {
  interface Window {
    SwaggerUIBundle: SwaggerUIBundle;
  }
}

/** Lets "Try it out" work with the visitor's session, as well as with a token. */
function fromOurPage(request: SwaggerRequest): SwaggerRequest {
  return { ...request, headers: { ...(request.headers as Record<string, string>), ...OWN_PAGE_HEADER } };
}

/** Swagger UI, from this server and not a CDN, so that it works with no network. */
export default function ApiReferencePage() {
  const container = useRef<HTMLElement>(null);
  usePageTitle("API reference");
  useEffect(() => {
    // It comes ready built, and bundling it again would only slow every build.
    const script = Object.assign(document.createElement("script"), { src: bundleUrl });
    script.onload = () => {
      window.SwaggerUIBundle({
        domNode: container.current,
        url: "/openapi.json",
        deepLinking: true,
        validatorUrl: null,
        requestInterceptor: fromOurPage,
      });
    };
    document.head.append(script);
    return () => {
      script.onload = null;
      script.remove();
    };
  }, []);
  return (
    <main
      ref={container}
      style={{ display: "flow-root", minHeight: "100vh", background: "white", colorScheme: "light" }}
    />
  );
}
