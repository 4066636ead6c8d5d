document.documentElement.dataset.card = "loaded";
