// Swagger UI's bundle is a classic script, which leaves this function on the window.
Reflect.get(window, "SwaggerUIBundle")({
  url: "/api/v1/openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  defaultModelsExpandDepth: 0,
  validatorUrl: null,
});
