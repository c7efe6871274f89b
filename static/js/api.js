// Swagger UI's own layout brings a second <main> and a second title, so only its parts are used.
const reference = document.getElementById("swagger-ui");
const parts = ["SvgAssets", "AuthorizeBtnContainer", "operations", "Models"];

const layout = ({ React: { createElement } }) => ({
  components: {
    Parts: ({ getComponent, specSelectors }) =>
      specSelectors.loadingStatus() === "success" &&
      createElement("div", { className: "swagger-ui" }, ...parts.map((name) => createElement(getComponent(name, true)))),
  },
});

SwaggerUIBundle({ url: reference.dataset.schema, domNode: reference, plugins: [layout], layout: "Parts" });
